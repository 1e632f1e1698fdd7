"""The word abbreviations that annotators wrote for Wikipedia sentences (Gorman et al., 2021)."""

import re
import zlib

from nameguess.errors import NameguessError, first_line
from nameguess.jobs.storage import Location, files_under, reading

_PAIR = re.compile(rb'expanded:\s*"([a-z]+)"\s*abbreviated:\s*"([a-z]+)"')


def read_word_pairs(path: Location) -> list[tuple[str, str]]:
    """(short form, word) for each occurrence, from a `.textproto` or `.textproto.gz` file or a folder of them."""
    pairs = []
    for file in files_under(path):
        if file.name.lower().endswith((".textproto", ".textproto.gz")):
            try:
                with reading(file.url, "infer") as stream:
                    pairs += [(short.decode(), word.decode()) for word, short in _PAIR.findall(stream.read())]
            except (OSError, EOFError, zlib.error) as error:
                raise NameguessError(f"{file.url}: cannot read it: {first_line(error)}") from error
    if not pairs:
        raise NameguessError(f"{path}: no abbreviated words; expected the .textproto files of the Wikipedia pairs")
    return pairs
