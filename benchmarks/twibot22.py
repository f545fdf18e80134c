"""Peak memory of loading a generated TwiBot-22 layout: 1M users and 20M rows of edges.

Every row links two users, the worst case: in the real file, 98% of rows are skipped.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import csv

TARGET_GB = 4
ROWS_AT_ONCE = 1_000_000
USER = {
    "id": "ID",
    "created_at": "2020-01-16 02:02:55+00:00",
    "description": "Account ID, with a description about as long as those of real accounts. " * 2,
    "entities": {"url": {"urls": [{"start": 0, "end": 23, "url": "https://example.org/ID"}]}},
    "location": None,
    "name": "Account ID",
    "username": "ID",
    "profile_image_url": "https://example.org/ID.jpg",
    "protected": False,
    "verified": False,
    "public_metrics": {
        "followers_count": 7316,
        "following_count": 215,
        "tweet_count": 3098,
        "listed_count": 69,
    },
}
# The peak is the child's own VmHWM: getrusage would count the parent's too, on Linux.
LOAD = """
import fad_bench
print(fad_bench.load_dataset("twibot-22").graph)
print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1])
"""


def write_layout(folder, n_users, n_rows):
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True)
    ids = pa.array([f"u{10**18 + 7919 * number}" for number in range(n_users)])
    template = json.dumps(USER)
    with (folder / "user.json").open("w") as stream:
        for position, account in enumerate(ids.to_pylist()):
            stream.write(("," if position else "[") + template.replace("ID", account))
        stream.write("]")

    def draw(values, size, shares=None):
        return pa.array(values).take(rng.choice(len(values), size, p=shares))

    plain = csv.WriteOptions(quoting_style="none")
    for column, values, shares in [
        ("label", ["human", "bot"], [0.86, 0.14]),
        ("split", ["train", "val", "test"], [0.7, 0.2, 0.1]),
    ]:
        table = {"id": ids.take(rng.permutation(n_users)), column: draw(values, n_users, shares)}
        csv.write_csv(pa.table(table), folder / f"{column}.csv", plain)

    schema = pa.schema(dict.fromkeys(["source_id", "relation", "target_id"], pa.string()))
    with csv.CSVWriter(folder / "edge.csv", schema, write_options=plain) as writer:
        for start in range(0, n_rows, ROWS_AT_ONCE):
            size = min(ROWS_AT_ONCE, n_rows - start)
            columns = [draw(ids, size), draw(["following", "followers"], size), draw(ids, size)]
            writer.write_table(pa.table(columns, schema=schema))


def main(n_users=1_000_000, n_rows=20_000_000):
    with TemporaryDirectory() as data:
        write_layout(Path(data, "twibot-22"), n_users, n_rows)
        size = sum(path.stat().st_size for path in Path(data).glob("*/*"))
        printed = subprocess.check_output(
            [sys.executable, "-c", LOAD], env=os.environ | {"FAD_BENCH_DATA": data}, text=True
        )
    graph, peak_kib = printed.splitlines()
    peak_gb = int(peak_kib) * 1024 / 1e9
    verdict = "met" if peak_gb < TARGET_GB else "missed"
    print(f"{size / 1e9:.2f} GB of files gave {graph}")
    print(f"Peak memory of the process: {peak_gb:.2f} GB (target: under {TARGET_GB} GB, {verdict})")


if __name__ == "__main__":
    main()
