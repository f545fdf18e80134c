"""Friend requests and follows."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from fad_bench.core.arrays import Floats, Ints
from fad_bench.core.graph import Graph
from fad_bench.core.pairs import unordered
from fad_bench.synthetic.social.accounts import FARM, SPAMMER, Accounts

STRANGERS = 0.1  # the share of a person's links that ignore communities


def friend_requests(accounts: Accounts, per_account: float, rng: Generator) -> pd.DataFrame:
    """Half go to chosen accounts, and half to friends of friends, which closes triangles."""
    first = _requests(accounts, *_choose(accounts, per_account / 2, rng), rng)
    friends = first[first["accepted"] == 1]
    graph = Graph.from_edges(friends["sender"], friends["target"], n_nodes=len(accounts))
    sender, chosen = _choose(accounts, per_account / 2, rng)
    met = random_neighbours(graph, random_neighbours(graph, sender, rng), rng)
    cold = (accounts.kind[sender] == SPAMMER) & accounts.slips(rng, len(sender))
    second = _requests(accounts, sender, np.where(cold | (met == sender), chosen, met), rng)
    table = pd.concat([first, second], ignore_index=True)
    repeated = pd.Index(
        unordered(table["sender"].to_numpy(), table["target"].to_numpy())
    ).duplicated()
    return table[~repeated].sort_values("time", ignore_index=True)


def follows(accounts: Accounts, per_account: float, rng: Generator) -> pd.DataFrame:
    """Fakes also follow the accounts that pay for it. Some follows are returned."""
    source, target = _choose(accounts, per_account, rng)
    customers = rng.choice(len(accounts), max(1, len(accounts) // 100))
    paid = (
        accounts.is_fake[source]
        & accounts.slips(rng, len(source))
        & (rng.random(len(source)) < 0.3)
    )
    target[paid] = rng.choice(customers, paid.sum())
    back = rng.random(len(source)) < np.where(_are_close(accounts, source, target), 0.4, 0.1)
    source, target = np.r_[source, target[back]], np.r_[target, source[back]]
    table = pd.DataFrame({"source": source, "target": target})[source != target].drop_duplicates()
    return table.assign(time=accounts.moment(rng, table["source"], table["target"]))


def random_neighbours(graph: Graph, nodes: Ints, rng: Generator) -> Ints:
    """A uniform neighbour of each node, or the node itself if it has none."""
    degree = graph.degrees()[nodes]
    arcs = graph.indptr[nodes] + (rng.random(len(nodes)) * degree).astype(int)
    return np.where(degree > 0, np.append(graph.indices, 0)[arcs], nodes)


def _choose(accounts: Accounts, per_account: float, rng: Generator) -> tuple[Ints, Ints]:
    """Senders by their activity, and targets by popularity, mostly in the sender's community."""
    sender = np.repeat(np.arange(len(accounts)), rng.poisson(per_account * accounts.activity))
    kind, slips = accounts.kind[sender], accounts.slips(rng, len(sender))
    appeal = accounts.popularity * np.where(accounts.is_fake, accounts.camouflage, 1) + 1e-9
    target = _within(accounts.community, appeal, sender, rng)
    anyone = (rng.random(len(sender)) < STRANGERS) | ((kind == SPAMMER) & slips)
    target[anyone] = _within(np.zeros_like(accounts.kind), np.sqrt(appeal), sender[anyone], rng)
    inward = (kind == FARM) & slips
    target[inward] = _within(accounts.farm + 1, np.ones(len(accounts)), sender[inward], rng)
    return sender, target


def _within(group: Ints, weight: Floats, members: Ints, rng: Generator) -> Ints:
    """For each member, an account of the same group, drawn by weight."""
    order = np.argsort(group, kind="stable")
    ends = np.cumsum(totals := np.bincount(group, weight))
    tickets = ends[group[members]] - totals[group[members]] * rng.random(len(members))
    return order[np.searchsorted(np.cumsum(weight[order]), tickets).clip(max=len(order) - 1)]


def _requests(accounts: Accounts, sender: Ints, target: Ints, rng: Generator) -> pd.DataFrame:
    sender, target = sender[sender != target], target[sender != target]
    chance = np.where(_are_close(accounts, sender, target), 0.85, 0.45)
    noticed = (
        accounts.is_fake[sender] & accounts.cautious[target] & accounts.slips(rng, len(sender))
    )
    chance = np.where(accounts.is_fake[target], 0.9, np.where(noticed, 0.0, chance))
    accepted = np.where(rng.random(len(sender)) < 0.03, np.nan, rng.random(len(sender)) < chance)
    times = accounts.moment(rng, sender, target)
    return pd.DataFrame({"sender": sender, "target": target, "accepted": accepted, "time": times})


def _are_close(accounts: Accounts, first: Ints, second: Ints) -> Ints:
    same_farm = (accounts.farm[first] == accounts.farm[second]) & (accounts.farm[first] >= 0)
    return same_farm | (accounts.community[first] == accounts.community[second])
