"""A tiny text encoder with random weights, so that tests never reach a hub."""

from importlib.util import find_spec

from tests.support import require

WORDS = ["buy", "cheap", "followers", "now", "my", "cat", "sat", "on", "the", "mat"]
WIDTH = 8


def save_text_model(folder, seed=0):
    """Write the model to `folder`, and return the name to load it by."""
    require(find_spec("transformers"), "needs the text extra")
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(tokens))
    BertTokenizer.from_pretrained(folder).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=WIDTH,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=128,
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        BertModel(config).save_pretrained(folder)
    return str(folder)
