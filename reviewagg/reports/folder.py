"""Writes a report's files into a folder, leaving everything else there alone."""

import hashlib
import json
import tempfile
from collections.abc import Iterable
from pathlib import Path

from reviewagg.errors import InputError, ReviewaggError
from reviewagg.records import Json

_MANIFEST = ".reviewagg-report.json"


def is_current(folder: Path, state: str) -> bool:
    manifest = _manifest(folder)
    return manifest["state"] == state and all((folder / n).is_file() for n in manifest["files"])


def write_files(folder: Path, files: Iterable[tuple[str, str]], state: str) -> int:
    """Nothing is replaced until every file is made. Returns how many changed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder)
    except OSError as error:
        raise InputError(
            f"Cannot write the report to {folder} ({error.strerror}); name another folder."
        ) from error
    earlier, hashes = _manifest(folder)["files"], {}
    changed: list[str] = []
    try:
        with staging as unfinished:
            for name, text in files:
                hashes[name] = hashlib.sha256(text.encode()).hexdigest()[:16]
                if earlier.get(name) != hashes[name] or not (folder / name).is_file():
                    Path(unfinished, str(len(changed))).write_bytes(text.encode())
                    changed.append(name)
            Path(unfinished, _MANIFEST).write_text(json.dumps({"state": state, "files": hashes}))
            for number, name in enumerate(changed):
                (folder / name).parent.mkdir(exist_ok=True)
                Path(unfinished, str(number)).replace(folder / name)
            for page in folder.glob("*/*.html"):
                if (name := f"{page.parent.name}/{page.name}") in earlier and name not in hashes:
                    page.unlink()
            Path(unfinished, _MANIFEST).replace(folder / _MANIFEST)
    except OSError as error:
        raise ReviewaggError(
            f"Writing the report to {folder} failed ({error.strerror}); mend that and run again."
        ) from error
    return len(changed)


def _manifest(folder: Path) -> Json:
    try:
        manifest: Json = json.loads((folder / _MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {"state": None, "files": {}}
    return manifest
