"""The TwiBot benchmarks, which their authors give out on request."""

from collections.abc import Mapping
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from fad_bench.core.task import FAKE, REAL
from fad_bench.datasets.release import Release
from fad_bench.datasets.twitter.crawl import FOLLOWERS, FOLLOWING, Crawl, Tweets, register_crawl
from fad_bench.datasets.twitter.profiles import plain
from fad_bench.datasets.twitter.streams import json_records
from fad_bench.datasets.twitter.tables import is_converted, read_converted, read_tables

TWIBOT_20 = Release("twibot-20", "its authors (https://github.com/BunsenFeng/TwiBot-20)")
TWIBOT_22 = Release("twibot-22", "its authors (https://github.com/LuoUndergradXJTU/TwiBot-22)")
COLLECTED_20, COLLECTED_22 = date(2020, 9, 1), date(2022, 4, 1)
LABELS = {"0": REAL, "1": FAKE}


@register_crawl(
    "twibot-20",
    label_meaning="1 = bot; the support accounts are unlabelled",
    citation="Feng et al., CIKM 2021",
    licence="by the authors' permission",
)
def twibot_20(support: bool) -> Crawl:
    """About 230,000 Twitter accounts, 11,826 of them labelled, and who follows whom. Directed."""
    if is_converted(TWIBOT_20):
        return read_converted(TWIBOT_20, COLLECTED_20, support=support)
    parts = ["train", "dev", "test"] + (["support"] if support else [])
    crawl = Crawl(COLLECTED_20, files=[TWIBOT_20.fetch(f"{part}.json") for part in parts])
    # Links wait until every file is read, since they name accounts that come later.
    links: dict[int, list[tuple[str, str]]] = {FOLLOWING: [], FOLLOWERS: []}
    sizes = []
    for path in crawl.files:
        with json_records(path) as users:
            for user in users:
                account, lists = plain(user["ID"]), user.get("neighbor") or {}
                _add_user(crawl, account, user)
                links[FOLLOWING] += [(account, plain(to)) for to in lists.get("following") or ()]
                links[FOLLOWERS] += [(plain(fan), account) for fan in lists.get("follower") or ()]
        sizes.append(len(crawl.nodes))
    for relation, pairs in links.items():
        crawl.add_links([pair[0] for pair in pairs], [pair[1] for pair in pairs], relation)
    train, val, test = np.split(np.arange(sizes[2]), sizes[:2])
    crawl.official = ((train, val, test),)
    crawl.tweets = partial(_tweets, crawl)
    return crawl


@register_crawl(
    "twibot-22",
    label_meaning="1 = bot, by weak supervision that includes other detectors",
    citation="Feng et al., NeurIPS 2022",
    licence="by the authors' permission",
)
def twibot_22(support: bool) -> Crawl:
    """A million Twitter accounts, and who follows whom. Directed."""
    return read_tables(TWIBOT_22, COLLECTED_22, support=support)


def _add_user(crawl: Crawl, account: str, user: Mapping[str, Any]) -> None:
    node = crawl.add_account(account, user.get("profile") or {})
    if label := plain(user.get("label")):
        if label not in LABELS:
            raise ValueError(f"{account} has the label {label!r}, not 0 or 1")
        if crawl.labels.setdefault(node, LABELS[label]) != LABELS[label]:
            raise ValueError(f"{account} has more than one label")


def _tweets(crawl: Crawl) -> Tweets:
    for path in crawl.files:
        with json_records(path) as users:
            for user in users:
                node = crawl.nodes[plain(user["ID"])]
                yield from ((node, text) for text in user.get("tweet") or ())
