"""Which of several measurements of one thing is the current one."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from harness.results.result import Result

Item = TypeVar("Item")


def latest(
    items: Iterable[Item], key: Callable[[Item], Hashable], tried: Callable[[Item], bool]
) -> list[Item]:
    """The current item for each key, of items that come oldest first.

    A later failure hides an earlier figure. A later skip does not: nothing was learnt.
    """
    chosen: dict[Hashable, Item] = {}
    for item in items:
        name = key(item)
        if tried(item) or name not in chosen or not tried(chosen[name]):
            chosen[name] = item
    return list(chosen.values())


def latest_results(results: Sequence[Result]) -> list[Result]:
    """Every build in each implementation's current run, for each machine and measuring tool."""

    def key(result: Result) -> tuple[str, str, str]:
        return result.run.machine, result.run.origin, result.name

    current = latest(results, key, lambda result: result.entry.status != "skipped")
    runs = {key(result): result.run.id for result in current}
    return [result for result in results if result.run.id == runs[key(result)]]
