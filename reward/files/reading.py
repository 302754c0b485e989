"""Bytes and text from a file, within a limit."""

import os
from pathlib import Path

import chardet

from reward.case import InputError

PathLike = str | os.PathLike[str]
MB = 2**20
LARGEST_FILE = 1024 * MB
# What banks' systems, Excel and Windows shells write. Left open, the choice would include UTF-7 and the like,
# in which plain ASCII text can mean something else.
ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be "
    "cp874 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 gb18030 big5hkscs cp932 cp949 "
    "iso8859-1 iso8859-2 iso8859-3 iso8859-4 iso8859-5 iso8859-7 iso8859-9 iso8859-13 iso8859-14 iso8859-15 "
    "koi8-r cp850 cp866 mac-roman euc_jis_2004"
).split()


def read_bytes(path: PathLike, limit: int = LARGEST_FILE) -> bytes:
    """A file's content. One above `limit` bytes is refused before it is read."""
    too_large = InputError(f"{path}: is larger than {limit / MB:,g} MB, the limit for this kind of file; split it")
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                raise too_large
            data = file.read() if size else file.read(limit + 1)  # a pipe states no size
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    if len(data) > limit:
        raise too_large
    return data


def decode(data: bytes, path: PathLike, encoding: str | None = None) -> tuple[str, str]:
    """The text of the file `path`, and the encoding that it was read in: `encoding`, or else the one chardet finds."""
    if not encoding:
        encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"] or "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise InputError(
            f"{path}, line {line}: is not text in {encoding}; mend or delete the line, or save the file as UTF-8"
        ) from None
    except (LookupError, ValueError):
        raise InputError(f"there is no encoding {encoding!r}; try utf-8, cp1252 or gb18030") from None


def read_text(path: PathLike, encoding: str | None = None, limit: int = LARGEST_FILE) -> str:
    """A text file in any usual encoding, with its line ends as they are."""
    text, _ = decode(read_bytes(path, limit), path, encoding)
    return text
