"""One build of an implementation as reports see it, and what its checks found."""

from dataclasses import dataclass
from typing import Protocol

from harness.model.run import Check
from harness.model.scheme import Implementation, Problem


class Build(Protocol):
    """The part of `workflows.preparation.Candidate` that says what was built, and with what."""

    @property
    def implementation(self) -> Implementation: ...
    @property
    def problem(self) -> Problem | None: ...
    @property
    def compiler(self) -> str | None: ...
    @property
    def cflags(self) -> str | None: ...
    @property
    def build_name(self) -> str: ...


@dataclass(frozen=True)
class Findings:
    candidate: Build
    checks: list[Check]
    constant_time: tuple[Check, ...] = ()
    """By method. These have no part in `passed`: code that leaks may well be correct."""

    @property
    def passed(self) -> bool:
        return not self.candidate.problem and all(c.status != "failed" for c in self.checks)

    @property
    def failed(self) -> bool:
        return any(found.status == "failed" for found in (*self.checks, *self.constant_time))
