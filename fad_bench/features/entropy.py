"""Two-dimensional structural entropy, of a symmetric sparse matrix with no empty row."""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from fad_bench.core.arrays import Floats, Ints


def community_entropies(weights: csr_array, community: Ints) -> Floats:
    """H_C = -sum_u (d_u / V) log2(d_u / V_C) - (g_C / V) log2(V_C / V), for each community.

    d holds the degrees, V their total, V_C their total in C, and g_C the weight that leaves C.
    """
    between = _contract(weights / weights.sum(), community)
    degree, volume = weights.sum(axis=1) / weights.sum(), between.sum(axis=1)
    members = np.bincount(community, xlogy(degree, degree / volume[community]))
    return -(members + xlogy(volume - between.diagonal(), volume)) / math.log(2)


def entropy_communities(weights: csr_array, share: float) -> Ints:
    """Merge communities, from single nodes, until no merge lowers the total entropy.

    In each round, every community proposes its best merge into a larger neighbour, and the best
    proposals are applied: at most `share` of the number of communities.
    """
    community, between = np.arange(weights.shape[0]), weights / weights.sum()
    while True:
        joiners, hosts = _best_merges(between, math.ceil(share * between.shape[0]))
        if not len(joiners):
            return community
        merged = np.arange(between.shape[0])
        merged[joiners] = hosts
        merged = np.unique(merged, return_inverse=True)[1]
        community, between = merged[community], _contract(between, merged)


def _best_merges(between: csr_array, most: int) -> tuple[Ints, Ints]:
    volume, inner, pairs = between.sum(axis=1), between.diagonal(), between.tocoo()
    rank = np.argsort(np.argsort(volume, kind="stable"))
    upward = rank[pairs.row] < rank[pairs.col]
    joiner, host, link = pairs.row[upward], pairs.col[upward], pairs.data[upward]
    # Up to a constant, the entropy is the sum over communities of inner weight * log(volume).
    own = xlogy(inner, volume)
    together = xlogy(inner[joiner] + inner[host] + 2 * link, volume[joiner] + volume[host])
    gain = own[joiner] + own[host] - together
    best = np.full(len(volume), 1e-12)
    np.maximum.at(best, joiner, gain)
    proposals = np.flatnonzero(gain == best[joiner])
    proposals = proposals[np.unique(joiner[proposals], return_index=True)[1]]
    chosen = proposals[np.argsort(-gain[proposals], kind="stable")[:most]]
    chosen = chosen[~np.isin(host[chosen], joiner[chosen])]  # a host must stay where it is
    return joiner[chosen], host[chosen]


def _contract(weights: csr_array, community: Ints) -> csr_array:
    nodes = np.arange(len(community))
    membership = csr_array((np.ones(len(nodes)), (nodes, community)))
    return membership.T.tocsr() @ (weights @ membership)
