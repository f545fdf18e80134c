import pickle
from collections import defaultdict

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal
from scipy.sparse import csr_matrix

from fad_bench.core.errors import InputError
from fad_bench.datasets.pickles import load_pickle
from fad_bench.datasets.tensors import load_tensors
from tests.archives import zipped

TYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
NUMBERS = arrays.arrays(
    st.sampled_from(TYPES), arrays.array_shapes(min_dims=2, max_dims=3, min_side=0)
)


class Touches:
    """Creates a file when an ordinary unpickler loads it."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@given(values=NUMBERS, view=st.sampled_from([np.s_[:], np.s_[1:], np.s_[::2, 1:]]))
def test_tensors_and_their_views_match_pytorch(tmp_path, values, view):
    tensor = torch.from_numpy(values)[view].transpose(0, 1)
    torch.save(tensor, tmp_path / "a.pt")
    assert_array_equal(load_tensors(tmp_path / "a.pt"), tensor.numpy(), strict=True)


@given(values=NUMBERS, protocol=st.sampled_from([2, 3, 4]), order=st.sampled_from("<>"))
def test_pickled_arrays_match_pickle(tmp_path, values, protocol, order):
    values = values.astype(values.dtype.newbyteorder(order)).T
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(values, protocol))
    assert_array_equal(load_pickle(tmp_path / "a.pkl"), values)


def test_pickled_sparse_matrices_and_adjacency_lists(tmp_path):
    dense, lists = np.array([[0, 2.0], [0, 0], [3, 4]]), defaultdict(list, {0: [1, 2]})
    for saved, expected in [(csr_matrix(dense), dense), (lists, lists)]:
        (tmp_path / "a.pkl").write_bytes(pickle.dumps(saved, 4))
        np.testing.assert_equal(load_pickle(tmp_path / "a.pkl"), expected)


def test_a_tensor_file_inside_a_zip(tmp_path):
    torch.save(torch.arange(3), tmp_path / "a.pt")
    (tmp_path / "a.pt.zip").write_bytes(zipped({"a.pt": (tmp_path / "a.pt").read_bytes()}))
    assert load_tensors(tmp_path / "a.pt.zip").tolist() == [0, 1, 2]


def test_neither_reader_runs_code(tmp_path):
    payload = Touches(tmp_path / "ran")
    torch.save(payload, tmp_path / "a.pt")
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(payload))
    for load, name in [(load_tensors, "a.pt"), (load_pickle, "a.pkl")]:
        with pytest.raises(InputError, match=r"io\.open, which is not plain data"):
            load(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_an_array_of_objects_is_refused(tmp_path):
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(np.array([None, 1]), 4))
    with pytest.raises(InputError, match="not of numbers"):
        load_pickle(tmp_path / "a.pkl")


@given(share=st.floats(0, 0.99))
def test_a_cut_file_is_named(tmp_path, share):
    torch.save(torch.arange(100), tmp_path / "a.pt")
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(np.arange(100), 4))
    for load, path in [(load_tensors, tmp_path / "a.pt"), (load_pickle, tmp_path / "a.pkl")]:
        path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
        with pytest.raises(InputError, match=f"Cannot read .*{path.name}"):
            load(path)


def test_mgtabs_real_labels(data):
    path = data / "mgtab-labels" / "labels_bot.pt"
    assert_array_equal(load_tensors(path), torch.load(path, weights_only=True), strict=True)
    assert np.bincount(load_tensors(path)).tolist() == [7451, 2748]
