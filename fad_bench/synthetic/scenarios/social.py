"""The `social` dataset: a simulated platform with every input that any method needs."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from fad_bench.core.arrays import generator
from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.core.oracle import Oracle
from fad_bench.core.spec import Count, Share
from fad_bench.core.tables import renumber
from fad_bench.core.task import UNKNOWN
from fad_bench.synthetic.resistance import noisy_estimate
from fad_bench.synthetic.social.accounts import DAY, END, PAGE, draw_accounts, profiles, signups
from fad_bench.synthetic.social.links import follows, friend_requests
from fad_bench.synthetic.social.posts import draw_posts

RELATIONS = ("friend", "follow", "react")


@register_dataset(
    "social",
    label_meaning="1 = simulated fake",
    licence="MIT",
    split="ratio:train=0.3,val=0.2",
    simulated=True,
)
def social(
    *,
    nodes: Annotated[int, Field(ge=50, le=5_000_000)] = 3000,
    fake_share: Annotated[float, Field(gt=0, le=0.9)] = 0.1,
    communities: Count = 10,
    degree: Annotated[int, Field(ge=1, le=200)] = 10,
    camouflage: Share = 0.6,
    seed: int = 0,
) -> Dataset:
    """A simulated platform: profiles, friends, follows, sign-ups, posts, three kinds of fake.

    `docs/stress-tests.md` describes each key.
    """
    rng = generator(seed, "social")
    accounts = draw_accounts(nodes, fake_share, communities, camouflage, rng)
    requests, following = (
        friend_requests(accounts, degree / 2, rng),
        follows(accounts, degree / 3, rng),
    )
    friends = requests[requests["accepted"] == 1].rename(columns={"sender": "source"})
    friends = pd.concat([friends, friends.rename(columns={"source": "target", "target": "source"})])
    links = pd.concat([friends.assign(relation=0), following.assign(relation=1)])
    posts = draw_posts(
        accounts,
        Graph.from_edges(links["target"], links["source"], n_nodes=nodes, directed=True),
        rng,
    )
    reactions = posts[posts["parent"] >= 0].rename(columns={"account": "source"})
    reactions = reactions.assign(
        target=posts["account"].to_numpy()[reactions["parent"]], relation=2
    )
    log = pd.concat([links, reactions], join="inner").sort_values("time", kind="stable")
    events = {
        "source": log["source"].to_numpy(),
        "target": log["target"].to_numpy(),
        "relations": log["relation"].to_numpy(),
        "times": log["time"].to_numpy(),
    }
    tables = {"requests": requests, "signups": signups(accounts, rng), "posts": posts}
    graph = Graph.from_edges(
        **events,
        directed=True,
        weights=np.ones(len(log)),
        relation_names=RELATIONS,
        features=profiles(accounts, rng),
        node_types=accounts.kind == PAGE,
        node_type_names=("user", "page"),
        tables=renumber(tables, np.arange(nodes)),
    )
    estimate = noisy_estimate(accounts.cautious, rng)
    return Dataset(
        graph=graph,
        labels=np.where(accounts.kind == PAGE, UNKNOWN, accounts.is_fake),
        label_times=np.minimum(accounts.joined + rng.exponential(60 * DAY, nodes).round(), END),
        sensitive=np.where((accounts.community + (rng.random(nodes) < 0.2)) % 2, "north", "south"),
        events=events,
        oracles={"resistance": Oracle(1.0 * accounts.cautious, estimate, max(1, nodes // 100))},
    )
