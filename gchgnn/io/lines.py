"""A text file, a block of lines at a time."""

import io
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from gchgnn.io.files import File

_BLOCK = 1 << 22  # characters


def text_blocks(file: File) -> Iterator[str]:
    """The text, cut after line ends, with "\\n" for every kind of these."""
    with file.open() as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as decoded:
        try:
            while text := decoded.read(_BLOCK) + decoded.readline():
                if "\0" in text:
                    raise UnicodeError
                yield text
        except UnicodeError:
            raise file.error("not UTF-8 text. Save it again with the encoding UTF-8.") from None


def text_lines(file: File) -> Iterator[str]:
    """Every line, without its end."""
    for text in text_blocks(file):
        yield from text.removesuffix("\n").split("\n")


def line_blocks(file: File, blanked: str = "") -> Iterator[pa.Array]:
    """Every line, stripped, in Arrow arrays. The characters in `blanked` become spaces."""
    for text in text_blocks(file):
        for character in blanked:
            text = text.replace(character, " ")
        yield pc.utf8_trim_whitespace(pc.split_pattern(pa.array([text.removesuffix("\n")]), "\n").flatten())
