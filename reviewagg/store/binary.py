"""Rows in the binary format of COPY, which neither side has to escape or scan."""

import json
import struct
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import orjson
from pgvector import Vector

from reviewagg.records import storable

HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
TRAILER = b"\xff\xff"
_NULL = b"\xff" * 4
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_int32, _int64, _float64 = (struct.Struct(code).pack for code in ("!i", "!q", "!d"))


def to_json(value: object) -> bytes:
    try:
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:  # Lone surrogates and huge integers, which only the slower library takes.
        return json.dumps(value, allow_nan=False).encode()


def from_json(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return json.loads(text)


def _text(value: str) -> bytes:
    try:
        return value.encode().replace(b"\0", b"")
    except UnicodeEncodeError:
        return storable(value).encode()


_ENCODERS: dict[str, Callable[[Any], bytes]] = {
    "text": _text,
    "boolean": lambda value: b"\1" if value else b"\0",
    "integer": _int32,
    "double precision": _float64,
    "timestamp with time zone": lambda value: _int64((value - _EPOCH) // _MICROSECOND),
    "json": bytes,
    "jsonb": lambda value: b"\1" + to_json(value),
    "vector": lambda value: Vector(value).to_binary(),
}


def row_encoder(column_types: Sequence[str]) -> Callable[[Sequence[object]], bytes]:
    """A `json` column takes bytes that are JSON already; a `jsonb` one takes the value."""
    encoders = [_ENCODERS[name] for name in column_types]
    field_count = struct.pack("!h", len(encoders))

    def encode(row: Sequence[object]) -> bytes:
        parts = [field_count]
        for encoder, value in zip(encoders, row, strict=True):
            if value is None:
                parts.append(_NULL)
            else:
                data = encoder(value)
                parts += (_int32(len(data)), data)
        return b"".join(parts)

    return encode
