"""What is known of an implementation's constant time: its authors' claim, and our checks."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from harness.model.grouping import grouped
from harness.model.run import CONSTANT_TIME_METHODS, Check, Entry
from harness.results.latest import latest


class KnownChecks:
    """What the checks of constant time have found in each binary, on each machine.

    Only the same method, tried again on the same binary, replaces a finding. Timing the binary
    again, or checking it where that method is skipped, never clears a leak.
    """

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], tuple[Check, ...]] = {}

    def add(
        self, machine: str, binary_sha256: str | None, checks: tuple[Check, ...]
    ) -> tuple[Check, ...]:
        """Takes an entry's own checks, oldest run first, and gives all that now hold for it."""
        if not binary_sha256:
            return checks
        key = machine, binary_sha256
        if checks:
            known = (*self._found.get(key, ()), *checks)
            self._found[key] = tuple(
                latest(known, lambda c: c.name, lambda c: c.status != "skipped")
            )
        return self._found.get(key, ())

    def recall(self, machine: str, entry: Entry) -> Entry:
        """The entry with all that holds for it, as `add` gives."""
        checks = self.add(machine, entry.binary_sha256, entry.constant_time_checks)
        same = checks == entry.constant_time_checks
        return entry if same else replace(entry, constant_time_checks=checks)


def verdict(entry: Entry) -> str:
    """`passed` takes every method. With fewer it is `partial`, and with none `unverified`."""
    if entry.leaks:
        return "failed"
    passed = set(methods(entry, "ok"))
    if passed >= set(CONSTANT_TIME_METHODS):
        return "passed"
    return "partial" if passed else "unverified"


def methods(entry: Entry, status: str) -> list[str]:
    return [check.name for check in entry.constant_time_checks if check.status == status]


def by_status(entry: Entry) -> str:
    """Such as `ok: divisions, timing; skipped: valgrind`."""
    groups = {status: methods(entry, status) for status in ("failed", "ok", "skipped")}
    return "; ".join(f"{status}: {', '.join(names)}" for status, names in groups.items() if names)


def tally(entries: Iterable[Entry]) -> str:
    """Such as `valgrind 3 ok, 1 skipped; divisions 4 ok`. Empty if nothing was checked."""
    checks = (check for entry in entries for check in entry.constant_time_checks)
    parts = []
    for method, found in grouped(checks, lambda check: check.name).items():
        counts = sorted(Counter(check.status for check in found).items())
        parts.append(f"{method} {', '.join(f'{count} {status}' for status, count in counts)}")
    return "; ".join(parts)


def failures(entries: Iterable[Entry]) -> list[str]:
    return list(
        dict.fromkeys(
            f"{entry.scheme}/{entry.backend} FAILED the constant-time check"
            f"{', against its claim' if entry.constant_time else ''}:"
            f" {entry.leaks[0].name}: {entry.leaks[0].reason}."
            for entry in entries
            if entry.leaks
        )
    )
