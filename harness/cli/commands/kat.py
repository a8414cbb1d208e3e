from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.groups import Group
from harness.cli.output import write
from harness.cli.progress import progress_display
from harness.model.errors import InputError

if TYPE_CHECKING:
    from harness.workflows.selection import Selection

PANEL = "Verify"


def command(
    implementation: Annotated[
        str,
        typer.Argument(
            help="scheme/backend; a scheme alone means its first back end.",
            autocompletion=options.complete_name,
        ),
    ],
    selection: Annotated[
        "Selection", Group(options.selection, without=["selectors", "everything", "no_libraries"])
    ],
    build: options.Build,
    count: Annotated[
        int, typer.Option(min=1, max=100_000, metavar="N", help="How many vectors.")
    ] = 100,
    digest: Annotated[
        bool, typer.Option("--digest", help="Print only the SHA-256 of the first vector.")
    ] = False,
    results: options.UnusedResults = None,
) -> None:
    """Print known-answer vectors in NIST's .rsp format, from NIST's standard seeds."""
    from harness.measure.kem import Flags
    from harness.measure.known_answers import nist_digest, nist_vectors
    from harness.workflows.check import opened
    from harness.workflows.selection import select

    build = replace(build, compilers=build.compilers[:1], cflags=build.cflags[:1])
    with progress_display() as progress:
        found = select(replace(selection, selectors=[implementation]), progress)
        if len(schemes := list(dict.fromkeys(match.scheme.id for match in found))) > 1:
            raise InputError(
                f"{implementation!r} matches {len(schemes)} schemes; name one, such as {schemes[0]}"
            )
        with opened(found[0], build, progress) as kem:
            if Flags.CALLER_RANDOM not in kem.descriptor.flags:
                raise InputError(
                    f"{found[0].name} draws its own randomness, so it has no seeded vectors"
                )
            if digest:
                write(f"{nist_digest(kem)}\n")
                return
            write(f"# {found[0].scheme.id}\n\n")
            for vector in nist_vectors(kem, count):
                write(f"{vector.as_rsp()}\n")
