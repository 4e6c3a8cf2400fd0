"""Walks folders and archives down to the files in them. Nothing is extracted by name."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from reviewagg.errors import InputError, first_line
from reviewagg.sources.files import limits

_BUFFER_BYTES = 256 * 1024
_CLUTTER = re.compile(
    r"""(^|/)(\.[^./]|~\$|(__MACOSX|__pycache__|parsed_pdfs|reviews_raw)/)
    | (^|/)(readme|licen[cs]e)(\.\w+)?$
    | \.(md|docx?|pptx?|html?|png|jpe?g|py|ipynb|sh|log|lock|bak|ini|db)$""",
    re.IGNORECASE | re.VERBOSE,
)
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
# What zipfile and tarfile raise besides, for a password, an unknown method or a garbled header.
_BAD_HEADER = (RuntimeError, ValueError, OverflowError)


@dataclass(frozen=True)
class File:
    """Readable only until the walk moves on."""

    name: str
    stream: io.BufferedReader
    is_workbook: bool = False


@dataclass(frozen=True)
class Clutter:
    name: str


class Walk:
    """One pass over a path, which keeps count against the limits."""

    def __init__(self) -> None:
        self._files = 0
        self._packed_bytes = 0
        self._unpacked_bytes = 0

    def files(self, path: Path) -> Iterator[File | Clutter]:
        if path.is_dir():
            yield from self._folder(path)
        elif path.is_file():
            yield from self._disk_file(path)
        else:
            raise InputError(f"{path}: no such file or folder; check the path")

    def count_unpacked(self, name: str, count: int) -> None:
        self._unpacked_bytes += count
        self._check_unpacked(name, self._unpacked_bytes)

    def _check_unpacked(self, name: str, total: int) -> None:
        if total > limits.UNPACKED_BYTES:
            raise limits.exceeded(name, f"{limits.size(limits.UNPACKED_BYTES)} unpacked")
        if total > max(limits.PACKING_RATIO_FROM_BYTES, limits.PACKING_RATIO * self._packed_bytes):
            raise limits.exceeded(name, f"{limits.PACKING_RATIO} times its packed size")

    def _count_file(self, name: str) -> None:
        self._files += 1
        if self._files > limits.FILES:
            raise limits.exceeded(name, f"{limits.FILES:,} files")

    def _folder(self, root: Path) -> Iterator[File | Clutter]:
        for folder, subfolders, names in os.walk(root, onerror=_raise):
            subfolders.sort()
            for path in (Path(folder, name) for name in sorted(names)):
                self._count_file(str(root))
                if _CLUTTER.search(path.relative_to(root).as_posix()) or not path.is_file():
                    yield Clutter(str(path))
                else:
                    yield from self._disk_file(path)
            yield from (Clutter(str(p)) for n in subfolders if (p := Path(folder, n)).is_symlink())

    def _disk_file(self, path: Path) -> Iterator[File | Clutter]:
        size = path.stat().st_size
        if size > limits.FILE_BYTES:
            raise limits.exceeded(str(path), f"{limits.size(limits.FILE_BYTES)} a file")
        self._packed_bytes += size
        with path.open("rb", buffering=_BUFFER_BYTES) as stream:
            assert isinstance(stream, io.BufferedReader)
            yield from self._unwrap(_printable(str(path)), stream, depth=0)

    def _unwrap(self, name: str, stream: io.BufferedReader, depth: int) -> Iterator[File | Clutter]:
        if depth > limits.ARCHIVE_DEPTH:
            raise limits.exceeded(name, f"{limits.ARCHIVE_DEPTH} layers of packing")
        head = stream.peek(tarfile.BLOCKSIZE)
        if head.startswith(b"\x1f\x8b"):
            yield from self._inner(name, gzip.GzipFile(fileobj=stream), depth)
        elif re.match(rb"BZh\d1AY", head):
            yield from self._inner(name, bz2.BZ2File(stream), depth)
        elif head.startswith(b"\xfd7zXZ"):
            with lzma.LZMAFile(stream) as source:
                yield from self._inner(name, source, depth)
        elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from self._zip(name, stream, depth)
        elif head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
            yield from self._tar(name, stream, depth)
        else:
            yield File(name, stream)

    def _inner(
        self, name: str, source: IO[bytes] | io.BufferedIOBase, depth: int
    ) -> Iterator[File | Clutter]:
        counted: Any = _Counted(name, source, self)
        with source, io.BufferedReader(counted, _BUFFER_BYTES) as stream:
            yield from self._unwrap(name, stream, depth + 1)

    def _zip(self, name: str, stream: io.BufferedReader, depth: int) -> Iterator[File | Clutter]:
        with (
            _damage_reported(name, *_BAD_HEADER),
            _seekable(stream) as stream,
            zipfile.ZipFile(stream) as archive,
        ):
            declared = sum(member.file_size for member in archive.infolist())
            self._check_unpacked(name, self._unpacked_bytes + declared)
            if "xl/workbook.xml" in archive.namelist():
                if declared > limits.TABLE_BYTES:
                    raise limits.exceeded(name, f"{limits.size(limits.TABLE_BYTES)} a table")
                yield File(name, stream, is_workbook=True)
                return
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                self._count_file(name)
                inner_name = f"{name}/{_printable(member.filename)}"
                if _CLUTTER.search(member.filename.replace("\\", "/")):
                    yield Clutter(inner_name)
                elif member.flag_bits & 1:
                    raise InputError(f"{inner_name}: needs a password; unpack the archive first")
                elif not member.filename.endswith("/"):
                    yield from self._inner(inner_name, archive.open(member), depth)

    def _tar(self, name: str, stream: io.BufferedReader, depth: int) -> Iterator[File | Clutter]:
        with (
            _damage_reported(name, *_BAD_HEADER),
            tarfile.open(fileobj=stream, mode="r|") as archive,
        ):
            for member in archive:
                self._count_file(name)
                self._check_unpacked(name, self._unpacked_bytes + member.size)
                inner_name = f"{name}/{_printable(member.name.removeprefix('./'))}"
                wanted = member.isfile() and not _CLUTTER.search(member.name)
                if wanted and (source := archive.extractfile(member)):
                    yield from self._inner(inner_name, source, depth)
                elif not member.isdir():
                    yield Clutter(inner_name)
            # tarfile takes a cut between two members for the end, so look for the real end mark.
            if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("the archive has no end mark")
            while stream.read(_BUFFER_BYTES):  # gzip checks its sum only at the end.
                pass


class _Counted(io.RawIOBase):
    """An unpacking stream that counts its bytes and names its file when it is damaged."""

    def __init__(self, name: str, source: IO[bytes] | io.BufferedIOBase, walk: Walk) -> None:
        self._name, self._source, self._walk = name, source, walk

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _damage_reported(self._name):
            data = self._source.read(min(len(buffer), _BUFFER_BYTES))
        self._walk.count_unpacked(self._name, len(data))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def _seekable(stream: io.BufferedReader) -> Iterator[io.BufferedReader]:
    """A zip's index is at its end, so a zip inside another archive needs a copy."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        with open(copy.fileno(), "rb", closefd=False) as reader:
            yield reader


@contextmanager
def _damage_reported(name: str, *others: type[Exception]) -> Iterator[None]:
    caught: tuple[type[Exception], ...] = (*_DAMAGE, *others)
    try:
        yield
    except caught as error:
        raise InputError(
            f"{name}: truncated or damaged ({first_line(error)}); download or export it again"
        ) from error


def _printable(name: str) -> str:
    return "".join(char if char.isprintable() else "?" for char in name)


def _raise(error: OSError) -> None:
    raise error
