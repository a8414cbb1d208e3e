"""Which implementation of the candidate succeeds which of the baseline."""

from collections.abc import Sequence

from harness.model.errors import InputError
from harness.model.scheme import Implementation
from harness.model.selectors import choose, names_of
from harness.workflows.regress.sides import Side

Match = tuple[Implementation | None, Implementation | None]
"""The baseline's and the candidate's; one may be missing."""


def match_up(baseline: Side, candidate: Side, selectors: Sequence[str]) -> list[Match]:
    """By name. A path may name its code after its folder, so there it is enough to be the only
    implementation on each side, or the only one of its scheme."""
    olds, news = baseline.implementations, candidate.implementations
    by_name = {found.name: found for found in news}
    loose = bool(baseline.place.path or candidate.place.path)
    matches: list[Match] = []
    for old in olds:
        new = by_name.pop(old.name, None)
        if not new and loose and (renamed := _renamed_backend(old, olds, news)):
            new = by_name.pop(renamed.name)
        matches.append((old, new))
    if loose and news and not any(new for _, new in matches):
        raise InputError(
            f"{baseline.place.label} and {candidate.place.label} have no implementation in common,"
            f" such as {olds[0].name} or {news[0].name}; give the path of one on each side"
        )
    matches += [(None, new) for new in by_name.values()]
    return choose(selectors, matches, _names) if selectors else matches


def _renamed_backend(
    old: Implementation, olds: Sequence[Implementation], news: Sequence[Implementation]
) -> Implementation | None:
    if len(olds) > 1 or len(news) > 1:
        olds = [found for found in olds if found.scheme.id == old.scheme.id]
        news = [found for found in news if found.scheme.id == old.scheme.id]
    return news[0] if len(olds) == len(news) == 1 else None


def _names(match: Match) -> list[str]:
    return [name for found in match if found for name in names_of(found.scheme, found.backend)]
