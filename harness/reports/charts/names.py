"""Names of schemes and implementations with their flags, for labels and for the rows of tables."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.model.scheme import Scheme
from harness.reports.tables.model import Cell
from harness.results.flags import LEAKS, VARIABLE_TIME, code_flags, result_flags, scheme_flags
from harness.results.result import Result
from harness.results.tls import TlsResult

MEANINGS = {
    "broken": "A published attack breaks it.",
    "withdrawn": "Its designers or a standards body withdrew it.",
    "experimental": "A variant for study, or a set meant to be breakable.",
    "custom": "A user's own parameter set, which may be weak on purpose.",
    "not post-quantum": "A classical baseline: a quantum computer breaks it.",
    VARIABLE_TIME: "This implementation does not claim to run in constant time.",
    LEAKS: "It failed a check of constant time, whatever it claims.",
}


class Name(NamedTuple):
    scheme: str
    text: str
    flags: Sequence[str]

    @property
    def label(self) -> str:
        return f"{self.text} [{', '.join(self.flags)}]" if self.flags else self.text


def name_of(subject: Scheme | Result | TlsResult) -> Name:
    if isinstance(subject, Scheme):
        return Name(subject.id, subject.id, scheme_flags(subject))
    if isinstance(subject, Result):
        return Name(subject.scheme.id, subject.name, result_flags(subject))
    flags = code_flags(subject.scheme, subject.case.constant_time)
    return Name(subject.scheme.id, subject.case.name, flags)


def name_cell(subject: Scheme | Result | TlsResult, *also: str) -> Cell:
    """The key of a row. The page filters by its `scheme`, and shows `also` before its flags."""
    scheme, text, flags = name_of(subject)
    return Cell(text, text, extras={"scheme": scheme, "flags": [*also, *flags]})
