"""What each file of a store holds, remembered in the cache so that large stores open quickly.

The folder is listed anew each time, and a file is read again unless its size, inode and both
times are as remembered. Unreadable files are never remembered, so they are named every time.
"""

import gzip
import hashlib
import os
import time
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from harness.model.errors import InputError, MachineError
from harness.model.run import FORMAT
from harness.store.files import run_files
from harness.store.index_skim import Outline, outline_of
from harness.system.files import cache_directory, write_atomically

WORTHWHILE_FROM = 20
"""Fewer files than this are simply read."""
SETTLED_NS = 2 * 10**9
"""File times are coarse: a file younger than this could change again and keep its times."""

_READERS = 3
_EDITION = 3
"""Raised when outlines change, or files that once passed are refused."""

_Stamp = tuple[int, int, int, int]
_Index = dict[bytes, tuple[_Stamp, Outline]]


def outlines(results: Path, on_unreadable: Callable[[str], None]) -> list[tuple[Path, Outline]]:
    """Every run, once, oldest first. A file that cannot be read is named and passed over."""
    paths = run_files(results, on_unreadable)
    key = hashlib.sha256(os.fsencode(results.resolve())).hexdigest()[:32]
    index_file = cache_directory() / "stores" / f"{key}-format{FORMAT}-{_EDITION}.msgpack.gz"
    before, settled = _load(index_file), time.time_ns() - SETTLED_NS
    after: _Index = {}
    found: dict[tuple[str, str], tuple[Path, Outline]] = {}
    files = [(path, os.fsencode(path.relative_to(results)), _stamp(path)) for path in paths]
    stale = [path for path, name, stamp in files if name not in before or before[name][0] != stamp]
    fresh = dict(zip(stale, _read(stale), strict=True))
    for path, name, stamp in files:
        outline = fresh[path] if path in fresh else before[name][1]
        if isinstance(outline, str):
            on_unreadable(outline)
            continue
        if stamp and stamp[0] < settled:
            after[name] = stamp, outline
        found.setdefault((outline.machine, outline.id), (path, outline))
    if after != before and len(paths) >= WORTHWHILE_FROM:
        with suppress(MachineError):  # a read-only cache only costs time
            write_atomically(index_file, gzip.compress(msgspec.msgpack.encode(after), 1))
    return sorted(found.values(), key=lambda pair: (pair[1].started, pair[1].id, pair[1].machine))


def _read(paths: Sequence[Path]) -> list[Outline | str]:
    """Each file's outline, or its problem. Reading and checksums run outside Python's lock."""

    def attempt(path: Path) -> Outline | str:
        try:
            return outline_of(path)
        except InputError as error:
            return str(error)

    with ThreadPoolExecutor(_READERS) as pool:
        return list(pool.map(attempt, paths))


def _stamp(path: Path) -> _Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def _load(index_file: Path) -> _Index:
    """Empty if it is absent or damaged; gzip's checksum tells."""
    with suppress(OSError, EOFError, zlib.error, msgspec.DecodeError):
        return msgspec.msgpack.decode(gzip.decompress(index_file.read_bytes()), type=_Index)
    return {}
