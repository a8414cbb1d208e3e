from enum import StrEnum
from typing import Annotated

import typer

from harness.cli import options
from harness.cli.output import say
from harness.cli.progress import progress_display

PANEL = "Explore"


class Library(StrEnum):
    LIBOQS = "liboqs"


def command(
    library: Annotated[Library, typer.Argument(case_sensitive=False, help="What to build.")],
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Compilers at once. Default: one a core.")
    ] = None,
    results: options.UnusedResults = None,
) -> None:
    """Build liboqs into the cache, so that its KEMs can be measured.

    cargo downloads the makers' oqs-sys crate. It needs cmake and libclang, and some minutes.
    """
    from harness.catalog.liboqs import cached_prefix
    from harness.workflows.setup_liboqs import setup_liboqs

    with progress_display() as progress:
        built_now = setup_liboqs(jobs, progress)
    state = "is now" if built_now else "was already"
    say(f"{library} {state} in {cached_prefix()}; `harness list liboqs` shows its KEMs.")
