"""A tokenizer's tokens as bytes, and which of them end a label."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

_SEPARATOR = re.compile(rb"[ .]*[|\r\n][\s.|]*")
_FORBIDDEN = re.compile(rb"[|\x00-\x1f]")
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


class Vocabulary:
    def __init__(self, spellings: Sequence[bytes], stops: Collection[int] = ()) -> None:
        """`stops` are the tokens that end a text. Special tokens have an empty spelling."""
        self.in_labels = [None if _FORBIDDEN.search(spelling) else spelling or None for spelling in spellings]
        self.separators = {*stops, *(i for i, spelling in enumerate(spellings) if _SEPARATOR.fullmatch(spelling))}
        self.separators_and_dot = self.separators | {i for i, spelling in enumerate(spellings) if spelling == b"."}

    def text(self, tokens: Sequence[int]) -> str:
        return b"".join(self.in_labels[token] or b"" for token in tokens).decode(errors="ignore")


@lru_cache(maxsize=2)
def vocabulary_of(tokenizer: Any) -> Vocabulary:
    """For byte-level BPE (Llama 3, Qwen, SmolLM2, GPT-2) and for SentencePiece (Llama 2, Mistral, Gemma)."""
    from transformers.convert_slow_tokenizer import bytes_to_unicode

    pieces = [piece or "" for piece in tokenizer.convert_ids_to_tokens(range(len(tokenizer)))]
    for special in {*tokenizer.all_special_ids, *(i for i, t in tokenizer.added_tokens_decoder.items() if t.special)}:
        pieces[special] = ""
    if "Ġ" in "".join(tokenizer.tokenize("a b")):
        to_bytes = {ord(shown): byte for byte, shown in bytes_to_unicode().items()}
        spellings = [piece.translate(to_bytes).encode("latin-1", "ignore") for piece in pieces]
    else:
        spellings = [
            bytes.fromhex(byte[1]) if (byte := _BYTE.fullmatch(piece)) else piece.replace("▁", " ").encode()
            for piece in pieces
        ]
    return Vocabulary(spellings, {tokenizer.eos_token_id} - {None})
