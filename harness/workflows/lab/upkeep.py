"""`harness lab setup` and `harness lab check`."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness.build.toolchain import find_toolchains
from harness.lab.machines import Lab, Machine
from harness.lab.ssh import Ssh
from harness.model.errors import HarnessError, InputError, MachineError
from harness.model.progress import Progress
from harness.reports.doctor import Finding
from harness.system.locks import timing_lock
from harness.system.processes import in_parallel
from harness.workflows.doctor import diagnose
from harness.workflows.lab.reach import ClusterSpec

Findings = dict[str, list[Finding]]
"""By label, in the order of the lab file."""


def set_up(
    lab: Lab,
    timeout_seconds: int,
    offline: bool,
    wheel_folder: Path | None,
    progress_for: Callable[[str], Progress],
) -> Findings:
    from harness.lab.install import Installer

    given = sorted(wheel_folder.glob("*.whl")) if wheel_folder else []
    if wheel_folder and not given:
        raise InputError(f"--wheels {wheel_folder}: no wheels there; `pip download` gets them")
    with tempfile.TemporaryDirectory(prefix="harness-") as scratch:
        installer = Installer(Ssh(lab.ssh_config, timeout_seconds), Path(scratch), offline, given)

        def install(machine: Machine) -> list[Finding]:
            try:
                fresh = installer.install(machine, progress_for(machine.label))
            except MachineError as error:
                return [Finding("harness", "failed", f"{machine.address}: {error}")]
            state = "is now" if fresh else "was already"
            return [Finding("harness", "ok", f"{installer.identity['harness']} {state} installed")]

        findings = list(in_parallel(install, lab.machines, at_once=len(lab.machines)))
    return dict(zip((machine.label for machine in lab.machines), findings, strict=True))


def check(
    spec: ClusterSpec, progress: Progress, progress_for: Callable[[str], Progress]
) -> Findings:
    """Goes the whole way that a run goes: SSH, the version, the tunnels, Dask and a job."""
    from harness.lab.dispatch import on_each

    with spec.open(progress) as cluster:
        findings: Findings = {member.machine.label: [] for member in cluster.members}
        same = Finding("harness", "ok", f"{cluster.identity['harness']}, the same as here")
        for member, found in on_each(
            cluster, cluster.members, lambda machine: partial(_examine, machine), progress_for
        ):
            fault = Finding("harness", "failed", f"{member.machine.address}: {member.fault}")
            findings[member.machine.label] = [same, *found] if found else [fault]
    return findings


def _examine(machine: Machine, progress: Progress) -> list[Finding]:
    """Runs on the machine."""
    with timing_lock(lambda: progress.note("Waiting for a timing job on this machine to end.")):
        progress.stage("Examining", 1)
        try:
            find_toolchains(machine.compilers, machine.cflags)
        except HarnessError as error:
            return [Finding("compiler", "failed", str(error))]
        compiler = machine.compilers[0] if machine.compilers else None
        found = diagnose(Path(tempfile.gettempdir()), compiler, progress)
    return [finding for finding in found if finding.item not in ("machine label", "results")]
