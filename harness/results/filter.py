"""The choice of stored results that a user makes, for every kind of stored file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from harness.model.errors import InputError, nearest
from harness.model.selectors import choose, matches


class Stored(Protocol):
    """A run, a TLS run, a campaign, or the outline of one."""

    @property
    def id(self) -> str: ...

    @property
    def machine(self) -> str: ...


Item = TypeVar("Item")
File = TypeVar("File", bound=Stored)


@dataclass(frozen=True)
class Filter:
    """An empty part lets everything through. Case does not matter."""

    selectors: Sequence[str] = ()
    machines: Sequence[str] = ()
    run_ids: Sequence[str] = ()
    """The start of an id will do."""
    strict: bool = True
    """Whether a name that matches nothing is an error. It is not for files that only go with the
    results asked for, such as the campaigns in a report."""

    def files(self, files: Iterable[File]) -> list[File]:
        """Those of the chosen machines and ids, in their own order."""
        kept = self._only(list(files), self.machines, "machine", lambda f: f.machine, str.__eq__)
        return self._only(kept, self.run_ids, "run", lambda f: f.id, str.startswith)

    def select(self, items: Sequence[Item], names: Callable[[Item], Sequence[str]]) -> list[Item]:
        """Those that a selector matches, in their own order."""
        if not (self.selectors and items):
            return list(items)
        if self.strict:
            return choose(self.selectors, items, names)
        return [item for item in items if any(matches(s, names(item)) for s in self.selectors)]

    def _only(
        self,
        files: list[File],
        wanted: Sequence[str],
        what: str,
        name_of: Callable[[File], str],
        fits: Callable[[str, str], bool],
    ) -> list[File]:
        names = set(map(name_of, files))
        kept: set[str] = set()
        for text in wanted:
            fitting = {name for name in names if fits(name.lower(), text.lower())}
            if self.strict and not fitting:
                raise InputError(f"the store has no {what} {text!r}{nearest(text, names)}")
            kept |= fitting
        return [file for file in files if name_of(file) in kept] if wanted else files
