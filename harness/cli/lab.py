"""The options of the commands that work on other machines."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.groups import Group

if TYPE_CHECKING:
    from harness.workflows.lab.reach import ClusterSpec

DEFAULT_TIMEOUT_SECONDS = 60

_option = partial(typer.Option, rich_help_panel="Other machines")
LabFile = Annotated[
    Path | None,
    _option("--lab", metavar="FILE", help="Work on the machines that this file names, over SSH."),
]
Scheduler = Annotated[
    str | None,
    _option(
        metavar="ADDRESS", help="Work on a Dask cluster that you have, such as tls://head:8786."
    ),
]
Timeout = Annotated[
    int,
    _option(
        "--lab-timeout",
        min=5,
        max=86400,
        metavar="SECONDS",
        help="How long a machine may be silent before it is given up.",
    ),
]
Resume = Annotated[
    bool,
    _option(
        "--resume", help="Measure only on the machines that this command has yet to hear from."
    ),
]
AlwaysResumed = Annotated[bool, typer.Option("--resume", hidden=True)]
"""Accepted by `harness failures`, which resumes without being asked."""
Baseline = Annotated[
    str | None,
    _option(
        metavar="SELECTOR",
        help="What the table across machines is relative to. Default: the first that all measured.",
    ),
]


def cluster(
    lab_file: LabFile = None,
    scheduler: Scheduler = None,
    lab_timeout: Timeout = DEFAULT_TIMEOUT_SECONDS,
) -> "ClusterSpec | None":
    if lab_file is None and scheduler is None:
        return None
    from harness.workflows.lab.reach import ClusterSpec

    return ClusterSpec.of(lab_file, scheduler, lab_timeout)


Cluster = Annotated["ClusterSpec | None", Group(cluster)]
