"""The KEMs of the libraries that this machine has."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.catalog import liboqs, openssl
from harness.catalog.known import known_schemes, mlkem_schemes
from harness.model.errors import InputError
from harness.model.scheme import Implementation
from harness.model.selectors import matches, names_of


@dataclass(frozen=True)
class LibraryChoice:
    liboqs: Sequence[Path] = ()
    openssl: Sequence[Path] = ()
    """Prefixes, which take the place of the search."""
    wanted: bool = True

    def __post_init__(self) -> None:
        if not self.wanted and (self.liboqs or self.openssl):
            raise InputError("give --no-libraries or a library's prefix, not both")


@dataclass
class Libraries:
    implementations: list[Implementation] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    """Each library that is missing, with the cause and the remedy."""

    @property
    def advice(self) -> str | None:
        return f"Not found: {'; '.join(self.absent)}." if self.absent else None


def find_libraries(choice: LibraryChoice, selectors: Sequence[str] = ()) -> Libraries:
    """A prefix that is no use is an error. A library that we only looked for is merely absent."""
    found = Libraries()
    for library, prefixes in ((openssl, choice.openssl), (liboqs, choice.liboqs)):
        for prefix in dict.fromkeys(prefixes):
            found.implementations += library.implementations(library.PACKAGE.required_under(prefix))
        if prefixes or not choice.wanted or not _may_select(selectors, library.NAME):
            continue
        causes = []
        for installation in library.installations():
            try:
                found.implementations += library.implementations(installation)
                break
            except InputError as error:
                causes.append(str(error))
        else:
            found.absent.append(f"{library.NAME} ({'; '.join([*causes, library.REMEDY])})")
    return found


def might_provide(selector: str) -> bool:
    """Whether a selector that matched nothing may have failed for want of a library."""
    schemes = [*mlkem_schemes(), *(known.scheme for known in known_schemes().values())]
    return any(library.NAME in selector.lower() for library in (openssl, liboqs)) or any(
        matches(selector.partition("/")[0], names_of(scheme)) for scheme in schemes
    )


def _may_select(selectors: Sequence[str], library: str) -> bool:
    """False only if each selector asks for a back end that is plainly not the library's."""
    backends = [selector.strip().lower().partition("/")[2] for selector in selectors]
    return not backends or any(
        not backend or backend.startswith(library) or not backend.replace("-", "").isalnum()
        for backend in backends
    )
