from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.options import Format
from harness.cli.output import emit
from harness.cli.progress import progress_display
from harness.model.errors import ExitStatus, InputError, nearest
from harness.model.run import CONSTANT_TIME_METHODS, Check
from harness.reports.text import Column, paragraph, table_lines

if TYPE_CHECKING:
    from harness.workflows.check import Checked

PANEL = "Verify"
_CONSTANT_TIME = "Constant time"


def command(
    selection: options.Selected,
    build: options.Build,
    effort: options.Effort,
    vectors: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="A .rsp file of vectors, or a folder of <scheme>.rsp files.",
            show_default=False,
        ),
    ] = None,
    constant_time: Annotated[
        bool,
        typer.Option(
            "--constant-time",
            help="Also look for secret branches, indices and divisions, and for timing leaks.",
            rich_help_panel=_CONSTANT_TIME,
        ),
    ] = False,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            metavar="NAME",
            help="Only this method: valgrind, divisions or timing. Repeatable.",
            rich_help_panel=_CONSTANT_TIME,
            show_default=False,
        ),
    ] = None,
    output_format: options.OutputFormat = Format.TABLE,
    sanitize: Annotated[
        bool, typer.Option("--sanitize", help="Run under ASan and UBSan.", rich_help_panel="Build")
    ] = False,
    emulator: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND",
            help="Runs what a cross compiler builds, such as qemu-aarch64.",
            rich_help_panel="Build",
            show_default=False,
        ),
    ] = None,
    results: options.UnusedResults = None,
) -> None:
    """Check correctness, and on request constant time, without storing anything.

    Implementations of one scheme are also crossed with each other.

    Example: harness check newhope --vectors vectors/
    """
    from harness.workflows.check import check, with_constant_time
    from harness.workflows.selection import select

    chosen = _methods(constant_time, methods or [])
    if chosen and (sanitize or emulator):
        raise InputError(
            "--constant-time checks the optimised build on this processor;"
            " give it without --sanitize and --emulator"
        )
    build = replace(build, sanitize=sanitize, emulator=emulator)
    if emulator:
        selection = replace(selection, compiler=None)
    with progress_display() as progress:
        checked = check(select(selection, progress), build, vectors, progress)
        if chosen:
            checked = with_constant_time(checked, build, chosen, effort, progress)
    records = [
        {
            "scheme": result.candidate.implementation.scheme.id,
            "backend": result.candidate.implementation.backend,
            "check": name,
            "status": found.status,
            "reason": found.reason,
            "compiler": result.candidate.compiler,
            "cflags": result.candidate.cflags,
            "method": None if name == found.name else found.name,
        }
        for result in checked
        for name, found in _named(result)
    ]
    emit(output_format, records, lambda width: _table(checked, width))
    if any(record["status"] == "failed" for record in records):
        raise typer.Exit(ExitStatus.FAILED)


def _methods(constant_time: bool, asked: list[str]) -> list[str]:
    asked = [name.strip().lower() for name in asked]
    if asked and not constant_time:
        raise InputError("--method chooses among the checks of --constant-time; give that too")
    for name in asked:
        if name not in CONSTANT_TIME_METHODS:
            raise InputError(
                f"--method: there is no {name!r}{nearest(name, CONSTANT_TIME_METHODS)}"
            )
    return [m for m in CONSTANT_TIME_METHODS if constant_time and (m in asked or not asked)]


def _named(result: "Checked") -> list[tuple[str, Check]]:
    return [
        *((found.name, found) for found in result.checks),
        *((f"constant-time-{found.name}", found) for found in result.constant_time),
    ]


def _table(checked: "list[Checked]", width: int) -> list[str]:
    def names(result: "Checked", status: str) -> list[str]:
        return [found.name for found in result.checks if found.status == status]

    def verdict(result: "Checked") -> str:
        if any(found.status == "failed" for _, found in _named(result)):
            return "FAILED"
        statuses = {found.status for found in result.constant_time}
        if not result.passed or statuses == {"skipped"}:
            return "skipped"
        return "partial" if "skipped" in statuses else "ok"

    verdicts = [verdict(result) for result in checked]
    builds = [result.candidate.build_name for result in checked]
    by_method = zip(*(result.constant_time for result in checked), strict=True)
    columns = [
        Column("implementation", [r.candidate.implementation.name for r in checked], left=True),
        *([Column("build", builds, left=True)] if len(set(builds)) > 1 else []),
        Column("status", verdicts, left=True),
        *(
            Column(found[0].name, [f.status.replace("failed", "FAILED") for f in found], left=True)
            for found in by_method
        ),
        Column("passed", [str(len(names(result, "ok"))) for result in checked]),
        Column("not checked", [" ".join(names(r, "skipped")) for r in checked], left=True),
    ]
    lines = [*table_lines(columns), ""]
    skips: dict[str, list[str]] = {}
    for result in checked:
        implementation = result.candidate.implementation.name
        for name, found in _named(result):
            of_method = name != found.name
            if found.status == "failed" or (result.candidate.problem and not of_method):
                text = f"{found.status.upper()} {implementation}: {name}: {found.reason}"
                lines += paragraph(text, width, "    ")
            elif of_method and found.status == "skipped" and result.passed:
                skips.setdefault(f"{name}: {found.reason}", []).append(implementation)
    for reason, (first, *others) in skips.items():
        more = f" and {len(others)} more" if others else ""
        lines += paragraph(f"SKIPPED {first}{more}: {reason}", width, "    ")
    kinds = ("ok", *(["partial"] if "partial" in verdicts else []), "FAILED", "skipped")
    counts = [f"{verdicts.count(v)} {v.lower()}" for v in kinds]
    return [*lines, f"Implementations: {', '.join(counts)}."]
