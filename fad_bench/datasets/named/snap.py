"""Unlabelled social graphs from SNAP: the usual real regions of scenarios."""

import numpy as np
import pandas as pd

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.datasets.download import SNAP, RawFile

FACEBOOK = RawFile(
    "snap-facebook/facebook_combined.txt.gz",
    SNAP + "facebook_combined.txt.gz",
    "f41c026ed8af3cc3359f1ca5573d0605fb09ae0eefa34544b820fd8c6e2ef296",
)
ENRON = RawFile(
    "snap-email-enron/email-Enron.txt.gz",
    SNAP + "email-Enron.txt.gz",
    "b9c8709a66324e262e47b4976e782d8227f2bd829ce979984fba13a2f29472c3",
)
EPINIONS = RawFile(
    "snap-epinions/soc-Epinions1.txt.gz",
    SNAP + "soc-Epinions1.txt.gz",
    "839e10d8ac343d3d3181b775426c496c05324e18e4d4b03089c64baec947c765",
)
UNLABELLED = {"role": "unlabelled", "label_meaning": "none", "licence": "none stated"}


def _edge_list(file: RawFile, *, directed: bool = False) -> Dataset:
    pairs = pd.read_csv(file.fetch(), sep=r"\s+", comment="#", header=None).to_numpy()
    ids, nodes = np.unique(pairs, return_inverse=True)
    return Dataset(graph=Graph.from_edges(*nodes.T, ids=ids.astype(str), directed=directed))


@register_dataset("facebook", citation="McAuley and Leskovec, NIPS 2012", **UNLABELLED)
def facebook() -> Dataset:
    """Friendships among 4,039 Facebook accounts."""
    return _edge_list(FACEBOOK)


@register_dataset("enron", citation="Klimt and Yang, CEAS 2004", **UNLABELLED)
def enron() -> Dataset:
    """Who wrote to whom among 36,692 addresses in Enron's email."""
    return _edge_list(ENRON)


@register_dataset("epinions", citation="Richardson, Agrawal and Domingos, ISWC 2003", **UNLABELLED)
def epinions() -> Dataset:
    """Who trusts whom among 75,879 Epinions reviewers. Directed."""
    return _edge_list(EPINIONS, directed=True)
