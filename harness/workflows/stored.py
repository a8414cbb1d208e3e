"""Chooses among stored results, and reads in full only the files that hold the chosen ones."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harness.model.errors import InputError, nearest
from harness.model.run import Run
from harness.model.selectors import choose, names_of
from harness.model.timeline import Snapshot
from harness.reports.records import MAIN_OPERATIONS, Result, results_of
from harness.store.files import read_run
from harness.store.index import outlines
from harness.store.index_skim import Outline, snapshot_of

_Listed = tuple[Path, Outline]
_Name = tuple[str, str]
"""A scheme and a back end."""


def stored_results(
    store: Path,
    on_unreadable: Callable[[str], None],
    *,
    selectors: Sequence[str] = (),
    machines: Sequence[str] = (),
    run_ids: Sequence[str] = (),
    latest: bool | None = None,
) -> list[Result]:
    """Oldest run first. With `latest`, only each implementation's last on each machine.

    That is the default unless runs are named. Each result's `run` keeps only the chosen entries.
    """
    listed = _listed(store, on_unreadable, machines, run_ids)
    wanted = _selected(listed, selectors)
    choice = _latest if (not run_ids if latest is None else latest) else _every
    while True:
        results: list[Result] = []
        for path, names in choice(listed, wanted).items():
            try:
                results += results_of(_narrowed(read_run(path), names))
            except InputError as error:  # it has changed since it was listed: choose again
                on_unreadable(str(error))
                listed = [pair for pair in listed if pair[0] != path]
                break
        else:
            if choice is _latest:
                _recall_constant_time(results, listed, wanted)
            return results


def _recall_constant_time(
    results: list[Result], listed: Sequence[_Listed], wanted: set[_Name] | None
) -> None:
    """A binary that is timed again keeps what its last check found, a leak above all."""
    unchecked = {
        (r.run.machine, r.entry.binary_sha256): r
        for r in results
        if r.entry.binary_sha256 and not r.entry.constant_time_checks
    }
    checked = [pair for pair in listed if pair[1].checks]
    for path in _latest(checked, wanted) if unchecked else ():
        with suppress(InputError):  # it has changed since it was listed
            run = read_run(path)
            for entry in run.entries:
                result = unchecked.get((run.machine, entry.binary_sha256 or ""))
                if result and entry.constant_time_checks:
                    checks = entry.constant_time_checks
                    recalled = replace(result.entry, constant_time_checks=checks)
                    results[results.index(result)] = replace(result, entry=recalled)
                    del unchecked[run.machine, entry.binary_sha256 or ""]


def stored_snapshots(
    store: Path,
    on_unreadable: Callable[[str], None],
    *,
    selectors: Sequence[str] = (),
    machines: Sequence[str] = (),
    operations: Collection[str] = MAIN_OPERATIONS,
) -> Iterator[Snapshot]:
    """Every run's series of `operations`, oldest run first, with one run in memory at a time."""
    listed = _listed(store, on_unreadable, machines, ())
    wanted = _selected(listed, selectors)
    for path in _every(listed, wanted):
        try:
            yield snapshot_of(path, operations, wanted)
        except InputError as error:
            on_unreadable(str(error))


def stored_run(store: Path, run_id: str, on_unreadable: Callable[[str], None]) -> Run:
    """The one run whose id starts so."""
    (path, first), *others = _listed(store, on_unreadable, (), [run_id])
    if others:
        raise InputError(
            f"{len(others) + 1} runs start with {run_id!r}, such as {first.id} and"
            f" {others[-1][1].id}; give more of the id, or the run's file"
        )
    return read_run(path)


def _listed(
    store: Path,
    on_unreadable: Callable[[str], None],
    machines: Sequence[str],
    run_ids: Sequence[str],
) -> list[_Listed]:
    listed = outlines(store, on_unreadable)
    listed = _only(listed, machines, "machine", lambda run: run.machine, str.__eq__)
    return _only(listed, run_ids, "run", lambda run: run.id, str.startswith)


def _only(
    listed: list[_Listed],
    wanted: Sequence[str],
    what: str,
    name_of: Callable[[Outline], str],
    fits: Callable[[str, str], bool],
) -> list[_Listed]:
    names = {name_of(run) for _, run in listed}
    kept: set[str] = set()
    for text in wanted:
        if not (fitting := {name for name in names if fits(name.lower(), text.lower())}):
            raise InputError(f"the store has no {what} {text!r}{nearest(text, names)}")
        kept |= fitting
    return [pair for pair in listed if name_of(pair[1]) in kept] if wanted else listed


def _selected(listed: Sequence[_Listed], selectors: Sequence[str]) -> set[_Name] | None:
    """None stands for everything."""
    if not (selectors and listed):
        return None
    distinct = {run.contents: run for _, run in listed}.values()
    held = list({item for run in distinct for item in run.held})
    chosen = choose(selectors, held, lambda item: names_of(item.scheme, item.backend))
    return {(item.scheme.id, item.backend) for item in chosen}


def _every(listed: Sequence[_Listed], wanted: set[_Name] | None) -> dict[Path, set[_Name] | None]:
    return {
        path: wanted
        for path, run in listed
        if wanted is None or any((item.scheme.id, item.backend) in wanted for item in run.held)
    }


def _latest(listed: Sequence[_Listed], wanted: set[_Name] | None) -> dict[Path, set[_Name] | None]:
    """A later failure hides an earlier figure. A later skip does not: nothing was learnt."""
    chosen: dict[tuple[str, str, _Name], tuple[Path, bool]] = {}
    seen = set()
    for path, run in reversed(listed):
        if (alike := (run.machine, run.origin, run.contents)) in seen:
            continue
        seen.add(alike)
        for scheme, backend, tried in run.held:
            key = (run.machine, run.origin, (scheme.id, backend))
            if key not in chosen or (tried and not chosen[key][1]):
                chosen[key] = path, tried
    names: dict[Path, set[_Name]] = {}
    for (_, _, name), (path, _) in chosen.items():
        if wanted is None or name in wanted:
            names.setdefault(path, set()).add(name)
    return {path: names[path] for path, _ in listed if path in names}


def _narrowed(run: Run, names: set[_Name] | None) -> Run:
    """Lets go of the rest, so that memory follows what was asked for."""
    kept = [i for i, e in enumerate(run.entries) if names is None or (e.scheme, e.backend) in names]
    if len(kept) == len(run.entries):
        return run
    place = {old: new for new, old in enumerate(kept)}
    schemes = {run.entries[index].scheme for index in kept}
    return replace(
        run,
        schemes=tuple(scheme for scheme in run.schemes if scheme.id in schemes),
        estimates={name: value for name, value in run.estimates.items() if name in schemes},
        entries=tuple(run.entries[index] for index in kept),
        series=tuple(replace(s, entry=place[s.entry]) for s in run.series if s.entry in place),
    )
