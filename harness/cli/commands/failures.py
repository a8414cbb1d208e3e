import re
from decimal import Decimal
from enum import StrEnum
from typing import Annotated

import typer

from harness.cli import lab, options
from harness.cli.output import Format, OutputFormat, emit, say
from harness.cli.progress import progress_display
from harness.model.campaign import MAX_TRIALS, Campaign, Unstudied
from harness.model.errors import ExitStatus, InputError

PANEL = "Analyse"
_GROUPED = re.compile(r"[0-9]{1,3}(,[0-9]{3})+")
_SCIENTIFIC = re.compile(r"[0-9]{1,16}(\.[0-9]{1,16})?e\+?[0-9]{1,2}")


class Method(StrEnum):
    PLAIN = "plain"
    TILTED = "tilted"


def command(
    selection: options.Selected,
    build: options.Build,
    effort: options.Effort,
    spec: lab.Cluster,
    method: Annotated[
        Method,
        typer.Option(
            case_sensitive=False,
            help="plain counts ordinary exchanges; tilted reaches rates such as 2^-250.",
        ),
    ] = Method.PLAIN,
    trials: Annotated[
        str | None,
        typer.Option(
            metavar="N", help="Such as 50000, 1e6 or 2^20. Default: 100000 plain, 20000 tilted."
        ),
    ] = None,
    replay: Annotated[
        str | None,
        typer.Option(metavar="SEED", help="Rerun the one exchange with this failure seed."),
    ] = None,
    machine: options.MachineLabel = None,
    results: options.Results = options.DEFAULT_RESULTS,
    output_format: OutputFormat = Format.TABLE,
    seed: options.Seed = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Use at most this many cores. The results stay the same.",
            rich_help_panel="Measurement",
        ),
    ] = None,
    resume: lab.AlwaysResumed = False,
) -> None:
    """Observe failure rates in the compiled code, beside the computed ones.

    After Ctrl-C or a kill, the same command resumes the campaign.

    Example: harness failures frodo-recommended --method tilted
    """
    from harness.reports.failures import (
        record_of,
        replay_document,
        replay_record,
        summary,
        warnings,
    )
    from harness.workflows.failures import campaign as workflow
    from harness.workflows.lab.failures import failures_on_all
    from harness.workflows.selection import select

    usual = workflow.TRIALS[method.value][effort]
    count = usual if trials is None else parse_trials(trials)
    if replay is not None and (trials is not None or method is Method.TILTED):
        raise InputError("--replay reruns one plain exchange; drop --trials and --method")
    replayed = None if replay is None else parse_failure_seed(replay)
    if replay is not None and spec:
        raise InputError("--replay reruns one exchange here; drop --lab and --scheduler")
    with progress_display() as progress:
        chosen = workflow.fastest(select(selection, progress), selection.selectors)
        if replayed is not None:
            if len(chosen) > 1:
                raise InputError(f"--replay takes one implementation, and {len(chosen)} match")
            exchange = workflow.replay(chosen[0], replayed, build, progress)
    if replayed is not None:
        record = replay_record(chosen[0], replayed, exchange)
        emit(output_format, [record], replay_document(chosen[0], replayed, exchange))
        return

    plan = workflow.Plan(method.value, count, results, seed, workers, machine, build)
    rows: list[Campaign | Unstudied] = []
    try:
        with progress_display() as progress:
            if spec:
                rows.extend(failures_on_all(spec, chosen, selection.params, plan, progress))
            else:
                rows.extend(workflow.failures(chosen, plan, progress))
    except KeyboardInterrupt:
        say("Interrupted. The same command resumes.")
        raise
    finally:
        if rows:
            emit(output_format, list(map(record_of, rows)), summary(rows), warnings(rows))
    raise typer.Exit(_status(rows))


def parse_trials(text: str) -> int:
    from harness.model.parameters import parse_whole

    typed = text.strip().lower()
    try:
        if _SCIENTIFIC.fullmatch(typed) and (number := Decimal(typed)) == int(number):
            count = int(number)
        else:
            count = parse_whole(typed.replace(",", "") if _GROUPED.fullmatch(typed) else typed)
    except ValueError:
        count = 0
    if not 1 <= count <= MAX_TRIALS:
        raise InputError(
            "--trials takes a whole number from 1 to 1e15, such as 50000, 1e6 or 2^20,"
            f" got {text[:40]!r}"
        )
    return count


def parse_failure_seed(text: str) -> int:
    if not re.fullmatch(r"(0x)?[0-9a-f]{16}", text.strip().lower()):
        raise InputError(
            f"--replay takes a failure's seed of 16 hexadecimal digits, got {text[:40]!r}"
        )
    return int(text, 16)


def _status(rows: list[Campaign | Unstudied]) -> ExitStatus:
    ends = {r.findings.verdict if isinstance(r, Campaign) else r.problem.status for r in rows}
    if ends & {"disagrees", "failed"}:
        return ExitStatus.FAILED
    return ExitStatus.INCONCLUSIVE if "inconclusive" in ends else ExitStatus.DONE
