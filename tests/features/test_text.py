import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fad_bench.core import errors
from fad_bench.core.errors import InputError
from fad_bench.features import text
from fad_bench.features.text import TextEncoder, embed_texts
from tests.text_model import WIDTH, WORDS, save_text_model

SENTENCES = [" ".join(WORDS[start : 2 * start + 1]) for start in range(len(WORDS))]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_text_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FAD_BENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def encoded(monkeypatch):
    """Every text that reaches the network."""
    seen, encode = [], TextEncoder._encode
    monkeypatch.setattr(TextEncoder, "_encode", lambda self, t: seen.extend(t) or encode(self, t))
    return seen


def test_batches_match_one_unpadded_text_at_a_time(model, monkeypatch):
    from transformers import AutoModel, AutoTokenizer

    monkeypatch.setattr(text, "BATCH_SIZE", 3)
    monkeypatch.setattr(text, "SHARD_SIZE", 7)
    tokenizer, network = AutoTokenizer.from_pretrained(model), AutoModel.from_pretrained(model)
    expected = [
        network(**tokenizer(s, return_tensors="pt")).last_hidden_state[0].mean(0).detach().numpy()
        for s in SENTENCES
    ]
    embeddings = embed_texts(SENTENCES, model)
    assert embeddings.dtype == np.float32
    assert len(np.unique(embeddings, axis=0)) == len(SENTENCES)
    assert_allclose(embeddings, expected, atol=1e-5)


def test_only_the_first_128_tokens_count(model):
    long, other_end, shorter = embed_texts(
        ["cat " * 126 + "mat " * 50, "cat " * 126 + "buy", "cat " * 125 + "buy"], model
    )
    assert_allclose(long, other_end, atol=1e-6)
    assert not np.allclose(long, shorter, atol=1e-6)


def test_missing_texts_are_zeros_and_odd_ones_are_embedded(model):
    embeddings = embed_texts([None, "", "  ", np.nan, "cut \ud83c", 7], model)
    assert embeddings.any(axis=1).tolist() == [False] * 4 + [True] * 2
    assert embed_texts([], model).shape == (0, WIDTH)


def test_a_repeated_text_or_call_is_not_encoded_again(model, encoded):
    first = embed_texts(["my cat", "buy now", "my cat"], model)
    again = embed_texts(["buy now", "my cat"], model)
    assert sorted(encoded) == ["buy now", "my cat"]
    assert_array_equal(again, first[1:])


def test_an_interrupted_call_resumes(model, encoded, monkeypatch):
    monkeypatch.setattr(text, "SHARD_SIZE", 2)

    def interrupted():
        yield from enumerate(SENTENCES[:5])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        TextEncoder(model).embed_means(interrupted(), len(SENTENCES))
    assert len(encoded) == 4
    resumed = TextEncoder(model).embed_means(enumerate(SENTENCES), len(SENTENCES))
    assert encoded == SENTENCES
    assert_allclose(resumed, embed_texts(SENTENCES, model), atol=1e-5)


def test_means_are_those_of_each_owners_texts(model, monkeypatch):
    monkeypatch.setattr(text, "SHARD_SIZE", 3)
    encoder, single = TextEncoder(model), embed_texts(SENTENCES, model)

    @given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, len(SENTENCES) - 1)), max_size=9))
    def check(pairs):
        means = encoder.embed_means([(owner, SENTENCES[i]) for owner, i in pairs], 4)
        for owner, mean in enumerate(means):
            own = [i for writer, i in pairs if writer == owner]
            assert_allclose(mean, single[own].mean(axis=0) if own else 0, atol=1e-5)

    check()


def test_a_retrained_model_is_not_served_from_the_cache(tmp_path):
    before = embed_texts(["my cat"], save_text_model(tmp_path / "mine", seed=1))
    after = embed_texts(["my cat"], save_text_model(tmp_path / "mine", seed=2))
    assert not np.allclose(before, after)


def test_the_extra_is_needed_only_for_what_is_not_cached(model, monkeypatch):
    cached = embed_texts(["my cat"], model)
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    assert_array_equal(embed_texts(["my cat"], model), cached)
    with pytest.raises(InputError, match=r"transformers is not installed.*\[text\]"):
        embed_texts(["the mat"], model)


def test_code_that_comes_with_a_model_is_refused(model, tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="Cannot load the text model"):
        embed_texts(["my cat"], str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_model_that_would_be_partly_random_is_refused(tmp_path):
    model, config = save_text_model(tmp_path / "mine"), tmp_path / "mine" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))
    with pytest.raises(InputError, match="weights are missing"):
        embed_texts(["my cat"], model)
