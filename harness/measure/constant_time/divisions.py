"""Scans a plug-in for divisions, and watches any that it has to see whether secrets reach them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.build.elf import Division, divisions, outside_libraries
from harness.measure.constant_time.findings import UNMARKED_SEED, answers_for_keypair, some
from harness.measure.kem import Kem, open_kem
from harness.measure.runner import PluginError, Runner
from harness.model.errors import MachineError
from harness.model.run import OPERATIONS, Check
from harness.model.scheme import Implementation

METHOD = "divisions"
_EXCHANGES = 8

_Seen = dict[tuple[str, Division], set[tuple[int, int]]]
"""By operation and division: how often it ran and the digest of its results, in any one call."""


def check(implementation: Implementation, runner: Runner, path: Path) -> Check:
    try:
        found = divisions(path)
    except MachineError as error:
        return Check(METHOD, "skipped", str(error))
    reason = "the binary has no division"
    if found:
        try:
            with open_kem(runner, path) as kem:
                seen = _watch(kem, found)
        except PluginError as error:
            places = some(f"{d.instruction} in {d.function}" for d in found)
            return Check(METHOD, "skipped", f"it has {places}, which were not watched: {error}")
        suspects = list(_suspects(seen))
        strict = answers_for_keypair(implementation, declassifies=False)
        if leaks := [text for operation, text in suspects if strict or operation != "keypair"]:
            return Check(METHOD, "failed", some(leaks))
        if suspects:
            return Check(METHOD, "skipped", f"{suspects[0][1]}, but {UNMARKED_SEED}")
        used = len({division for (_, division), calls in seen.items() if calls != {(0, 0)}})
        reason = (
            f"divisions in the binary: {used} with the same results in {_EXCHANGES} exchanges,"
            f" and {len(found) - used} that none of them ran"
        )
    if libraries := outside_libraries(path):
        return Check(METHOD, "skipped", f"it calls {', '.join(libraries)}, which is not scanned")
    return Check(METHOD, "ok", reason)


def _watch(kem: Kem, found: Sequence[Division]) -> _Seen:
    seen: _Seen = {(operation, d): set() for operation in OPERATIONS for d in found}

    def note(operation: str) -> None:
        for division, (hits, digest) in zip(found, kem.ask("watched")["sites"], strict=True):
            seen[operation, division].add((hits, digest))

    kem.ask("watch", len(found), *(word for d in found for word in (d.address, d.bits)))
    kem.ask("watched")
    for seed in range(_EXCHANGES):
        kem.seed(seed)
        pk, sk = kem.keypair()
        note("keypair")
        ct, _ = kem.encaps(pk)
        note("encaps")
        for ciphertext in (ct, bytes([ct[0] ^ 1]) + ct[1:]):
            kem.decaps(ciphertext, sk)
            note("decaps")
    return seen


def _suspects(seen: _Seen) -> Iterator[tuple[str, str]]:
    for (operation, division), calls in seen.items():
        place = f"({division.instruction}) in {division.function}"
        if not division.bits and calls != {(0, 0)}:
            yield operation, f"{operation} has a division {place}, whose operands may be secret"
        elif len(calls) > 1:
            yield operation, f"{operation} has a division {place} that varies with the secrets"
