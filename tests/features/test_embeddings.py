"""Walk embeddings, and everything else sampled in parallel, for any number of threads."""

import os
import subprocess
import sys

import numpy as np

from fad_bench.features.embeddings import walk_embedding
from tests.methods.planted import from_pairs, two_regions
from tests.support import ROOT

SAMPLED = """
import numba, numpy as np
from fad_bench.features.communities import louvain
from fad_bench.features.embeddings import walk_embedding
from tests.methods.planted import scores_of
from tests.support import random_graph
import networkit

results = []
for threads in (1, 3):
    numba.set_num_threads(threads)
    networkit.setNumberOfThreads(threads)
    graph = random_graph(1100, 3000)
    vectors = walk_embedding(graph, np.random.default_rng(0), walks=1, q=0.5)
    names = "sybillimit:r0=0.2", "sybilinfer:samples=2", "sybildefender:visits=1"
    scores = [scores_of(name, graph, real=[0, 1]) for name in names]
    results.append(np.c_[vectors, louvain(graph), *scores])
assert np.array_equal(*results)
"""


def test_the_thread_count_changes_nothing():
    threads = {"NUMBA_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
    subprocess.run([sys.executable, "-c", SAMPLED], env=os.environ | threads, cwd=ROOT, check=True)


def test_each_node_is_nearest_to_one_of_its_own_region():
    graph, is_fake = two_regions(100, 100)
    cosine = np.corrcoef(walk_embedding(graph, np.random.default_rng(0))) - np.eye(200)
    assert np.mean(is_fake[cosine.argmax(axis=1)] == is_fake) > 0.97


def test_isolated_nodes_get_zeros():
    vectors = walk_embedding(from_pairs([(0, 1)], n_nodes=3), np.random.default_rng(0))
    assert list(vectors.any(axis=1)) == [True, True, False]
