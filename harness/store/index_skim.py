"""Picks a few fields out of a run file that is known to be sound, far faster than `decode`."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from harness.model.run import Check, Clock, Environment, Revision, Run
from harness.model.scheme import Scheme
from harness.model.timeline import Snapshot
from harness.results.timeline import Reading, with_points
from harness.store.format import RUNS, is_sealed, without_series


class Held(NamedTuple):
    """An implementation that a run holds."""

    scheme: Scheme
    """Only its names are filled in."""
    backend: str
    tried: bool
    """False if every build of it was skipped."""


class Outline(msgspec.Struct, frozen=True):
    """Enough of a run to tell whether it is wanted."""

    id: str
    machine: str
    started: str
    origin: str
    contents: bytes
    """Left packed, since thousands of runs have the same."""
    findings: bytes
    """Likewise."""

    @property
    def checks(self) -> list[tuple[str, tuple[Check, ...]]]:
        """The digest of each binary that was checked for constant time, and what was found."""
        return _UNPACK_CHECKS(self.findings)

    @property
    def held(self) -> list[Held]:
        return _unpacked(self.contents)


class _Scheme(msgspec.Struct, gc=False):
    id: str
    family: str
    kind: str | None = None


class _Entry(msgspec.Struct, gc=False):
    scheme: str
    backend: str
    status: str
    compiler: str | None = None
    cflags: str | None = None
    binary_sha256: str | None = None
    constant_time_checks: tuple[Check, ...] = ()


class _Run(msgspec.Struct):
    id: str
    machine: str
    started: str
    environment: Environment
    clock: Clock
    schemes: list[_Scheme]
    entries: list[_Entry]
    series: tuple[Reading, ...] = ()
    origin: str = Run.origin
    statistic: str = Run.statistic
    revision: Revision | None = None
    quiet_share: float | None = None


_SKIM = msgspec.json.Decoder(_Run).decode
_UNPACK_CHECKS = msgspec.msgpack.Decoder(list[tuple[str, tuple[Check, ...]]]).decode


def outline_of(path: Path) -> Outline:
    """Raises as `RUNS.read` does. Only an intact seal spares a file the full check."""
    data = _bytes_of(path)
    if not is_sealed(data):
        return _outline(msgspec.convert(RUNS.read(path), _Run, from_attributes=True))
    return _outline(_skimmed(path, without_series(data)))


def snapshot_of(
    path: Path, operations: Collection[str], wanted: Collection[tuple[str, str]] | None
) -> Snapshot:
    """`wanted` holds pairs of scheme and back end; None stands for all."""
    run = _skimmed(path, _bytes_of(path))
    builds = [(e.scheme, e.backend, e.compiler, e.cflags) for e in run.entries]
    snapshot = Snapshot(
        run=run.id,
        machine=run.machine,
        started=run.started,
        origin=run.origin,
        unit=run.clock.unit,
        statistic=run.statistic,
        commit=run.revision.commit if run.revision else None,
        dirty=run.revision.dirty if run.revision else None,
        kernel=run.environment.kernel,
        microcode=run.environment.microcode,
        quiet_share=run.quiet_share,
        points=[],
        cycles_basis=run.clock.cycles_basis,
    )
    return with_points(snapshot, builds, run.series, operations, wanted)


def _bytes_of(path: Path) -> bytes:
    """Nothing if there is a problem, which `RUNS.read` will then name."""
    try:
        return path.read_bytes() if path.stat().st_size <= RUNS.limit_bytes else b""
    except OSError:
        return b""


def _skimmed(path: Path, data: bytes) -> _Run:
    try:
        return _SKIM(data)
    except (msgspec.DecodeError, UnicodeDecodeError):  # such as a file that an editor saved
        return _SKIM(RUNS.encode(RUNS.read(path)))


def _outline(run: _Run) -> Outline:
    names = {scheme.id: (scheme.id, scheme.family, scheme.kind) for scheme in run.schemes}
    tried = {(entry.scheme, entry.backend): False for entry in run.entries}
    tried |= {(e.scheme, e.backend): True for e in run.entries if e.status != "skipped"}
    rows = [(names[scheme], backend, flag) for (scheme, backend), flag in tried.items()]
    contents = msgspec.msgpack.encode(rows)
    checked = [(e.binary_sha256, e.constant_time_checks) for e in run.entries]
    findings = msgspec.msgpack.encode([pair for pair in checked if all(pair)])
    return Outline(run.id, run.machine, run.started, run.origin, contents, findings)


@lru_cache(maxsize=64)
def _unpacked(contents: bytes) -> list[Held]:
    return [Held(Scheme(*names), *rest) for names, *rest in msgspec.msgpack.decode(contents)]
