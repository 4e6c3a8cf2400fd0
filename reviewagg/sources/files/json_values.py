"""Streams the values of a JSON or JSON Lines file, each with its line."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any, TextIO

from reviewagg.errors import InputError
from reviewagg.records import Rejected
from reviewagg.sources.files import limits

Located = tuple[str, object]

_CHUNK = limits.MB
_LINES_TO_TELL_BY = 5
_START = re.compile(r'[\s\ufeff]*(\{\s*(["}]|$)|\[\s*([\[\]{]|$))|.*\n\{"')
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


def _finite(text: str) -> float | None:
    """pandas writes a missing value as NaN, which Postgres cannot store."""
    number = float(text)
    return number if math.isfinite(number) else None


_DECODER = json.JSONDecoder(strict=False, parse_constant=_finite, parse_float=_finite)


def looks_like_json(head: str) -> bool:
    return bool(_START.match(head))


def json_values(name: str, text: TextIO) -> Iterator[Located | Rejected]:
    """Each line of JSON Lines; of a document, each item of its array or of its `notes`."""
    head: list[str] = []
    filled: list[str] = []
    while len(filled) < _LINES_TO_TELL_BY and (line := text.readline(_CHUNK)):
        if stripped := line.strip().lstrip("\ufeff"):
            filled.append(stripped)
        head.append(line)
        if not line.endswith("\n") or len(head) > _CHUNK:
            break
    if _is_json_lines(filled):
        if not head[-1].endswith("\n"):
            head[-1] += text.readline(limits.RECORD_CHARACTERS)
        return _lines(name, chain(head, iter(lambda: text.readline(limits.RECORD_CHARACTERS), "")))
    return _Document(name, "".join(head), text).values()


def _is_json_lines(lines: list[str]) -> bool:
    if len(lines) < 2:
        return False
    if _is_whole(lines[0]):
        return True
    # The first line may be the broken one. No document has two whole values in a row.
    whole = [_is_whole(line) for line in lines]
    in_a_row = any(map(all, pairwise(whole)))
    return in_a_row or (whole[1:] == [True] and not lines[0].endswith(("[", ",", ":")))


def _is_whole(line: str) -> bool:
    try:
        return isinstance(_DECODER.decode(line), dict | list)
    except (ValueError, RecursionError):
        return False


def _lines(name: str, lines: Iterable[str]) -> Iterator[Located | Rejected]:
    broken: Rejected | None = None  # Held back: as the last line, it means a truncated file.
    for number, line in enumerate(lines, 1):
        place = f"{name}:{number}"
        if len(line) >= limits.RECORD_CHARACTERS:
            raise _too_long(place)
        line = line.strip().lstrip("\ufeff")
        if line in ("", "\x1a"):
            continue
        if broken:
            yield broken
            broken = None
        try:
            value = _DECODER.decode(line)
        except RecursionError as error:
            raise _too_deep(place) from error
        except ValueError as error:
            broken = Rejected(place, f"the line is not valid JSON ({_cause(error)})", content=line)
        else:
            yield place, _within_nesting_limit(value, place)
    if broken:
        raise InputError(
            f"{broken.place}: the last line is not whole JSON, so the file looks truncated; "
            "export it again, or remove that line"
        )


class _Document:
    """Decodes one item at a time, so that a whole venue in one array needs little memory."""

    def __init__(self, name: str, head: str, rest: TextIO) -> None:
        self._name, self._rest = name, rest
        self._buffer, self._at, self._line = head, 0, 1

    def values(self) -> Iterator[Located]:
        while first := self._peek():
            if first == "[":
                yield from self._array()
            elif first == "{":
                yield from self._object()
            else:
                raise self._invalid("expected [ or {")

    def _array(self) -> Iterator[Located]:
        for _ in self._members("]"):
            yield self._place(), self._value()

    def _object(self) -> Iterator[Located]:
        place, streamed = self._place(), False
        members: dict[str, object] = {}
        for _ in self._members("}"):
            key = self._value()
            if not isinstance(key, str) or not self._take(":"):
                raise self._invalid("expected a name and a colon")
            if key == "notes" and self._peek() == "[" and "id" not in members:
                streamed = True
                for note_place, note in self._array():
                    yield note_place, {"notes": [note]}
                members[key] = []
            else:
                members[key] = self._value()
        if not streamed or "id" in members:
            yield place, members

    def _members(self, closer: str) -> Iterator[None]:
        """Stops at the start of each member, for the caller to read it."""
        self._advance(self._at + 1)
        while not self._take(closer):
            yield
            if not self._take(",") and self._peek() != closer:
                raise self._invalid(f"expected a comma or {closer}")

    def _value(self) -> Any:
        place = self._place()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except RecursionError as error:
                raise _too_deep(place) from error
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or self._near_end(error.pos)
                if ran_out and self._read_more():
                    continue
                self._advance(len(self._buffer) if "Unterminated" in error.msg else error.pos)
                raise self._invalid(_cause(error)) from error
            except ValueError as error:
                raise self._invalid(_cause(error)) from error
            if end - self._at >= limits.RECORD_CHARACTERS:
                raise _too_long(place)
            if not (self._near_end(end) and self._read_more()):  # A number may go on.
                self._advance(end)
                return _within_nesting_limit(value, place)

    def _near_end(self, position: int) -> bool:
        return len(self._buffer) - position < len("\\ud83d\\ude00")

    def _read_more(self) -> bool:
        pending = len(self._buffer) - self._at
        if pending >= limits.RECORD_CHARACTERS:
            raise _too_long(f"{self._name}:{self._line}")
        if more := self._rest.read(max(_CHUNK, pending)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _peek(self) -> str:
        while not (found := _NOT_SPACE.search(self._buffer, self._at)):
            self._advance(len(self._buffer))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found.group()

    def _take(self, char: str) -> bool:
        if found := self._peek() == char:
            self._advance(self._at + 1)
        return found

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._at, position)
        self._at = position

    def _place(self) -> str:
        self._peek()
        return f"{self._name}:{self._line}"

    def _invalid(self, cause: str) -> InputError:
        place = self._place()
        if not self._peek():
            return InputError(f"{place}: the JSON is truncated; download or export it again")
        return InputError(f"{place}: not valid JSON ({cause}); mend it, or export it again")


def _within_nesting_limit(value: object, place: str) -> object:
    level: list[Any] = [[value]]
    for _ in range(limits.NESTING + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return value
    raise _too_deep(place)


def _cause(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return error.msg.removesuffix(" at").removesuffix(" starting").lower()
    return "a number is too long"


def _too_deep(place: str) -> InputError:
    return limits.exceeded(place, f"{limits.NESTING} levels of nesting")


def _too_long(place: str) -> InputError:
    return limits.exceeded(place, f"{limits.size(limits.RECORD_CHARACTERS)} a record")
