"""The review page: the top suspects, each with its evidence and its neighbourhood."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fad_bench.api.review.pictures import picture
from fad_bench.api.review.reasons import reasons
from fad_bench.api.review.rings import rings
from fad_bench.core.arrays import Floats, Ints
from fad_bench.core.folders import write_text
from fad_bench.core.task import Task
from fad_bench.report.page import templates

MOST_SUSPECTS = 100


def page_path(out: Path) -> Path:
    return out.with_name(f"{out.stem}.review.html")


def write_page(
    path: Path, task: Task, method: Any, scores: Floats, queue: Ints, notes: Sequence[str]
) -> None:
    """`queue` holds unlabelled accounts, most suspect first. `notes` say how far to trust them."""
    links, ids, suspects = task.graph.undirected(), task.graph.node_ids(), queue[:MOST_SUSPECTS]
    roles = np.full(links.n_nodes, "other", dtype=object)
    roles[suspects], roles[task.train.real_nodes] = "suspect", "real"
    roles[task.train.fake_nodes] = "fake"
    cards, members = [], dict[int, list[dict[str, Any]]]()
    ring_numbers = rings(links, suspects) if len(suspects) else []
    for node, ring, why in zip(
        suspects, ring_numbers, reasons(method, task, suspects), strict=True
    ):
        around = roles[links.neighbours(node)]
        card = {
            "place": len(cards) + 1,
            "id": ids[node],
            "score": scores[node],
            "ring": ring,
            "reasons": why,
            "neighbours": len(around),
            "known": {
                role: np.count_nonzero(around == role) for role in ("fake", "real", "suspect")
            },
            "picture": picture(links, node, roles, scores),
        }
        cards.append(card)
        if ring:
            members.setdefault(ring, []).append(card)
    page = templates().get_template("review.html")
    write_text(path, page.render(cards=cards, rings=members, notes=notes, ids=ids))
