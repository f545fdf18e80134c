import json

import numpy as np
import pandas as pd
import pytest

from fad_bench import InputError, load_dataset
from fad_bench.datasets.contacts import co_activity
from fad_bench.features.text import embed_texts
from tests.text_model import save_text_model


def rows(dataset):
    events, graph = dataset.events, dataset.graph
    relations = np.array(graph.relation_names)[events["relations"]]
    ends = graph.ids[events["source"]], graph.ids[events["target"]]
    return sorted(zip(relations, *ends, events["times"], strict=True))


@pytest.mark.parametrize(
    ("name", "n_nodes", "n_rows", "n_pairs"),
    [
        ("uci-messages", 1899, 59_835, 13_838),
        ("digg-reply", 30_398, 87_627, 85_155),
        ("email-dnc", 1891, 39_264, 4384),
    ],
)
def test_real_logs(data, name, n_nodes, n_rows, n_pairs):
    dataset, first = load_dataset(name), pd.DataFrame(load_dataset(f"{name}:contacts=first").events)
    assert (dataset.graph.n_nodes, len(dataset.events["times"])) == (n_nodes, n_rows)
    assert len(first.query("source != target")) == n_pairs
    assert dataset.events["times"].min() > 1e9


def test_co_activity_links_each_account_to_the_last_few_on_its_item():
    log = co_activity(np.arange(6), np.array([0, 1, 0, 0, 1, 0]), np.array([4, 1, 3, 2, 9, 8]), 2)
    expected = [[0, 2, 4], [0, 3, 4], [2, 3, 3], [4, 1, 9], [5, 0, 8], [5, 2, 8]]
    assert sorted(pd.DataFrame(log).to_numpy().tolist()) == expected


def test_digg_2009(raw):
    def write(name, records, end):
        text = "".join(",".join(f'"{value}"' for value in record) + end for record in records)
        (raw / "digg-2009" / name).write_bytes(text.encode())

    (raw / "digg-2009").mkdir()
    votes = [(100, 7, 1), (110, 8, 1), (120, 9, 1), (130, 8, 2), (140, 7, 2)]
    write("digg_votes1.csv", votes, "\r")
    write("digg_friends.csv", [(1, 0, 7, 8), (0, 50, 9, 7), (0, 60, 7, 5)], "\r\n")
    assert rows(load_dataset("digg-2009:users=2")) == [
        ("co-vote", "7", "8", 140),
        ("co-vote", "8", "7", 110),
        ("follow", "7", "8", 110),
        ("follow", "8", "7", 110),
    ]
    assert ("follow", "9", "7", 50) in rows(load_dataset("digg-2009"))
    (raw / "digg-2009" / "digg_friends.csv").write_text("<html>Not found</html>")
    with pytest.raises(InputError, match=r"digg_friends\.csv"):
        load_dataset("digg-2009")


def test_yelp(raw, tmp_path):
    def write(name, fields, records):
        lines = [json.dumps(dict(zip(fields, record, strict=True))) for record in records]
        path = raw / "yelp-open" / f"yelp_academic_dataset_{name}.json"
        path.write_text("\n".join(lines) + "\n")

    with pytest.raises(InputError, match="Get the dataset"):
        load_dataset("yelp-open")
    (raw / "yelp-open").mkdir()
    write("user", ["user_id", "friends"], [("-a", "b, gone"), ("b", ["-a"]), ("c", "None")])
    reviews = [
        ("b", "cafe", "1970-01-03 00:00:00", "on the mat"),
        ("-a", "cafe", "1970-01-02", "buy now"),
        ("b", "bar", "1970-01-01 00:00:09", "my cat sat"),
        ("c", "shop", "1970-01-05 00:00:00", "cheap"),
    ]
    write("review", ["user_id", "business_id", "date", "text"], reviews)
    model = save_text_model(tmp_path / "model")
    dataset = load_dataset(f"yelp-open:text=true,model={model}")
    assert rows(dataset) == [("co-review", "b", "-a", 172_800), ("friend", "-a", "b", 86_400)]
    expected = embed_texts(["buy now", "my cat sat on the mat", "cheap"], model)
    np.testing.assert_allclose(dataset.graph.features, expected)
