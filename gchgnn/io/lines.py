"""A text file as Arrow arrays of lines."""

import io
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from gchgnn.io.files import File

_BLOCK = 1 << 22  # characters


def line_blocks(file: File, blanked: str = "") -> Iterator[pa.Array]:
    """Every line, stripped, a block at a time. The characters in `blanked` become spaces."""
    stream = io.TextIOWrapper(io.BytesIO(file.read()), encoding="utf-8-sig")
    try:
        while text := stream.read(_BLOCK) + stream.readline():
            if "\0" in text:
                raise UnicodeError
            for character in blanked:
                text = text.replace(character, " ")
            lines = pc.split_pattern(pa.array([text.removesuffix("\n")]), "\n").flatten()
            yield pc.utf8_trim_whitespace(lines)
    except UnicodeError:
        raise file.error("not UTF-8 text. Save it again with the encoding UTF-8.") from None
