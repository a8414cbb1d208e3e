"""From selectors and files on the command line to implementations."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.catalog.families import catalogued, custom
from harness.catalog.installed import LibrarySource
from harness.catalog.plugins import admit
from harness.catalog.sets import ParameterSource
from harness.model.errors import InputError
from harness.model.progress import SILENT, Progress
from harness.model.scheme import Implementation, Problem
from harness.model.selectors import choose, names_of
from harness.system.cpu import cpu_features
from harness.workflows.libraries import LibraryChoice, find_libraries, might_provide


@dataclass(frozen=True)
class Selection:
    selectors: Sequence[str] = ()
    everything: bool = False
    params: Sequence[ParameterSource] = ()
    externals: Sequence[Path] = ()
    compiler: str | None = None
    """For whatever must be built to learn what an external path holds."""
    libraries: LibraryChoice = field(default_factory=LibraryChoice)


@dataclass(frozen=True)
class Catalog:
    standing: list[Implementation]
    """Our own, and those of the libraries on this machine."""
    brought: list[Implementation]
    """What `--params` and `--external` add."""
    advice: str | None = None
    """One line on how to get the libraries that are absent."""

    @property
    def implementations(self) -> list[Implementation]:
        return [*self.standing, *self.brought]

    def matching(self, selectors: Sequence[str]) -> list[Implementation]:
        try:
            return choose(selectors, self.implementations, _names)
        except InputError as error:
            if self.advice and any(map(might_provide, selectors)):
                raise InputError(f"{error}\n{self.advice}") from None
            raise


def _names(found: Implementation) -> list[str]:
    """A library's code also answers to the library's name."""
    names = names_of(found.scheme, found.backend)
    if isinstance(source := found.source, LibrarySource):
        names.append(source.library)
    return names


def open_catalog(
    selection: Selection, progress: Progress = SILENT, also: Sequence[Implementation] = ()
) -> Catalog:
    standing = catalogued()
    libraries = find_libraries(selection.libraries, selection.selectors)
    if libraries.implementations:
        standing += admit(libraries.implementations, standing)
    standing += also
    brought = custom(selection.params, (n for i in standing for n in names_of(i.scheme)))
    if selection.externals:
        from harness.workflows.external.discovery import discover

        for path in selection.externals:
            brought += admit(discover(path, selection.compiler, progress), [*standing, *brought])
    return Catalog(standing, brought, libraries.advice)


def select(
    selection: Selection, progress: Progress = SILENT, also: Sequence[Implementation] = ()
) -> list[Implementation]:
    """The selected implementations, out of the catalog and `also`."""
    if selection.everything and selection.selectors:
        raise InputError("give --all or selectors, not both")
    catalog = open_catalog(selection, progress, also)
    if selection.everything:
        if catalog.advice:
            progress.note(catalog.advice)
        return catalog.implementations
    if selection.selectors:
        return catalog.matching(selection.selectors)
    if not catalog.brought:
        raise InputError("nothing is selected; give --all, or a name from `harness list`")
    return catalog.brought


def obstacle(implementation: Implementation) -> Problem | None:
    """Why this machine cannot run the implementation, as far as is known before building it."""
    missing = [name for name in implementation.cpu_features if name not in cpu_features()]
    if missing and not implementation.problem:
        return Problem("skipped", f"this processor lacks {', '.join(missing)}")
    return implementation.problem
