from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from nameguess.decoding.vocabulary import vocabulary_of
from nameguess.models.loading import load_tokenizer

TEXT = " a 姓名 é"


def test_byte_level_tokens_spell_their_text(tiny_model):
    tokenizer = load_tokenizer(str(tiny_model))
    vocabulary = vocabulary_of(tokenizer)
    assert vocabulary.text(tokenizer.encode(TEXT)) == TEXT
    for token in *tokenizer.encode(" |\n"), tokenizer.eos_token_id:
        assert token in vocabulary.separators and vocabulary.in_labels[token] is None


def test_sentencepiece_tokens_spell_their_text():
    pieces = ["</s>", "▁", "a", "名", *(f"<0x{byte:02X}>" for byte in range(256))]
    backend = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, [], byte_fallback=True))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="</s>")
    assert vocabulary_of(tokenizer).text(tokenizer.encode(TEXT + "</s>")) == TEXT
