"""Computed failure rates and security for many schemes, kept on disk once computed."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from harness.analysis.security.instances import sampling_of
from harness.analysis.security.renyi import divergence, log_divergence
from harness.build.cache import key_of
from harness.catalog.mlkem import mlkem_schemes
from harness.catalog.sets import read_parameter_file
from harness.model.errors import InputError, MachineError
from harness.model.estimate import Estimate, RenyiClaim
from harness.model.families import parameters_of
from harness.model.isa import ISAS
from harness.model.progress import SILENT, Progress
from harness.model.scheme import Scheme
from harness.model.selectors import choose, names_of
from harness.papers.tables import claimed_divergence
from harness.reports.analysis import Analysis
from harness.system.files import cache_directory, write_atomically
from harness.workflows.selection import Selection, open_catalog

_PACKAGE = Path(__file__).resolve().parent.parent
_SOURCES = (
    "analysis/estimator.py",
    "analysis/weights.py",
    "analysis/failure/*.py",
    "analysis/security/*.py",
    "model/estimate.py",
    "model/noise.py",
    "model/families/*.py",
)
_IRRELEVANT = {
    "cca",
    "layout",
    "master_length",
    "matrix",
    "method",
    "omega",
    "salted",
    "seed_bytes",
}
"""Fields that change the bytes on the wire but no computed figure."""


def analyze(selection: Selection, progress: Progress = SILENT) -> list[Analysis]:
    schemes = _select(selection, progress)
    found = estimates(schemes, progress)
    return [Analysis(scheme, found.get(scheme.id), _renyi_claim(scheme)) for scheme in schemes]


def estimates(schemes: Sequence[Scheme], progress: Progress = SILENT) -> dict[str, Estimate]:
    """By scheme id. Schemes whose parameters we do not know are left out."""
    entries = {scheme.id: _entry(scheme) for scheme in schemes if scheme.kind}
    sets = {entries[scheme.id]: scheme for scheme in schemes if scheme.kind}
    found = {entry: stored for entry in sets if (stored := _read(entry))}
    if missing := [entry for entry in sets if entry not in found]:
        progress.stage("Analysing", len(missing))
        for entry in missing:
            found[entry] = _compute(sets[entry])
            _write(entry, found[entry])
            progress.advance()
    return {name: found[entry] for name, entry in entries.items()}


def _select(selection: Selection, progress: Progress) -> list[Scheme]:
    """Analysis needs no code, so ML-KEM and users' sets of it can be chosen too."""
    if selection.everything and selection.selectors:
        raise InputError("give --all or selectors, not both")
    catalog = open_catalog(replace(selection, params=()), progress)
    schemes = {found.scheme.id: found.scheme for found in catalog.implementations}
    schemes |= {scheme.id: scheme for scheme in mlkem_schemes()}
    names = {name: names_of(scheme) for name, scheme in schemes.items()}
    for found in catalog.implementations:
        names[found.scheme.id] += names_of(found.scheme, found.backend)
    brought = dict.fromkeys(found.scheme.id for found in catalog.brought)
    for path in selection.params:
        for scheme, _ in read_parameter_file(path):
            if scheme.id in schemes:
                raise InputError(f"{path}: the id {scheme.id} is already in use; choose another")
            schemes[scheme.id], brought[scheme.id] = replace(scheme, custom=True), None
            names[scheme.id] = [name for backend in ISAS for name in names_of(scheme, backend)]
    if selection.selectors:
        return choose(selection.selectors, list(schemes.values()), lambda scheme: names[scheme.id])
    if selection.everything:
        return [scheme for name, scheme in schemes.items() if scheme.kind or name in brought]
    if not brought:
        raise InputError("nothing is selected; give --all, or a name from `harness list`")
    return [schemes[name] for name in brought]


def _renyi_claim(scheme: Scheme) -> RenyiClaim | None:
    claim, parameters = claimed_divergence(scheme.id), parameters_of(scheme)
    if not (claim and parameters and (sampling := sampling_of(parameters))):
        return None
    order, claimed = claim
    return RenyiClaim(
        order, claimed, divergence(log_divergence(sampling.noise, sampling.sigma, order))
    )


def _compute(scheme: Scheme) -> Estimate:
    from harness.analysis.estimator import estimate

    parameters = parameters_of(scheme)
    assert parameters
    return estimate(parameters)


@cache
def _source_key() -> str:
    return key_of(path.read_bytes() for name in _SOURCES for path in sorted(_PACKAGE.glob(name)))


def _entry(scheme: Scheme) -> Path:
    relevant = {name: value for name, value in scheme.parameters.items() if name not in _IRRELEVANT}
    key = key_of([_source_key(), json.dumps([scheme.kind, relevant], sort_keys=True)])
    return cache_directory() / "estimates" / key


def _read(entry: Path) -> Estimate | None:
    """An entry is a seal, a line end and JSON. One that does not match its seal is ignored."""
    with suppress(OSError):
        seal, _, body = entry.read_bytes().partition(b"\n")
        if seal == _seal(entry, body):
            return Estimate(**json.loads(body))
    return None


def _write(entry: Path, estimate: Estimate) -> None:
    body = json.dumps(asdict(estimate), allow_nan=False).encode()
    with suppress(MachineError):  # the figures are just as good without a cache
        write_atomically(entry, _seal(entry, body) + b"\n" + body)


def _seal(entry: Path, body: bytes) -> bytes:
    return key_of([entry.name, body]).encode()
