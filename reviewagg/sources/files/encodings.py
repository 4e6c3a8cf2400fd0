"""Turns a file's bytes into text, whichever program saved it."""

import codecs
import io
import re

from reviewagg.errors import InputError
from reviewagg.sources.files import limits

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_WESTERN_FALLBACK = "reviewagg.windows-1252"
# Bytes that Windows-1252 lacks, whole words of accented letters (another script), and what
# Mac OS Roman's accented letters look like.
_NOT_WESTERN = re.compile(
    "[\udc81\udc8d\udc8f\udc90\udc9d]|[\udcc0-\udcff]{4}|[\udc80-\udc9f\udca1-\udcff]{6}"
    "|[a-z][\udc87-\udc8a\udc8e\udc9f]"
)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WESTERN_FALLBACK, _as_windows_1252)


def check_encoding(name: str) -> None:
    try:
        b"text".decode(name, "replace")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"--encoding {name}: no such encoding; use a name such as utf-8, cp1251 or shift_jis"
        ) from error


def detect_encoding(head: bytes, chosen: str | None) -> str:
    """The encoding that a file's first bytes show. A byte-order mark outranks the option."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if chosen:
        return chosen
    even, odd = head[0:400:2].count(0), head[1:400:2].count(0)
    if max(even, odd) > len(head[:400]) / 5 and min(even, odd) * 4 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def describe_encoding(encoding: str) -> str:
    return "encoding: " + ("utf-8 with a byte-order mark" if encoding == "utf-8-sig" else encoding)


def text_stream(stream: io.BufferedReader, encoding: str) -> io.TextIOWrapper:
    """For files too large to look at whole: what is not UTF-8 is taken as Windows-1252."""
    errors = _WESTERN_FALLBACK if encoding.startswith("utf-8") else "replace"
    return io.TextIOWrapper(stream, encoding, errors)


def whole_text(
    name: str, stream: io.BufferedReader, encoding: str, chosen: bool
) -> tuple[str, str]:
    """The text, with every line break as "\\n", and the encoding that it proved to have."""
    data = read_table_bytes(name, stream)
    try:
        text = data.decode(encoding, "surrogatepass")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        line = before.count("\n") + 1
        if error.reason in ("unexpected end of data", "truncated data") and (
            encoding != "utf-8" or not before.isascii()
        ):
            raise InputError(
                f"{name}:{line}: truncated in the middle of a character; export the file again"
            ) from error
        if chosen or not encoding.startswith("utf-8"):
            raise _wrong_encoding(name, line, encoding) from error
        text, encoding = _western_text(name, data)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding


def read_table_bytes(name: str, stream: io.BufferedReader) -> bytearray:
    data = bytearray()
    while chunk := stream.read(limits.MB):
        data += chunk
        if len(data) > limits.TABLE_BYTES:
            raise limits.exceeded(name, f"{limits.size(limits.TABLE_BYTES)} a table")
    return data


def _western_text(name: str, data: bytearray) -> tuple[str, str]:
    escaped = data.decode("utf-8", "surrogateescape")
    if odd := _NOT_WESTERN.search(escaped):
        raise _wrong_encoding(name, escaped.count("\n", 0, odd.start()) + 1, "UTF-8 or cp1252")
    has_utf8 = re.search("[^\0-\x7f\udc80-\udcff]", escaped)
    return data.decode("utf-8", _WESTERN_FALLBACK), "utf-8 and cp1252" if has_utf8 else "cp1252"


def _wrong_encoding(name: str, line: int, tried: str) -> InputError:
    return InputError(
        f"{name}:{line}: the text is not {tried}; name its encoding with --encoding NAME "
        "(such as cp1251, mac_roman or shift_jis), or save it as UTF-8"
    )
