"""What every command on other machines shares: reaching them, and carrying a selection there."""

import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from harness.catalog.sets import LIMIT_BYTES, read_parameter_file
from harness.lab import require_extra
from harness.lab.machines import Lab, Machine, read_lab
from harness.model.errors import InputError
from harness.model.progress import Progress
from harness.system.files import read_text
from harness.workflows.preparation import BuildOptions
from harness.workflows.selection import Selection

if TYPE_CHECKING:
    from harness.lab.cluster import Cluster


@dataclass(frozen=True)
class ClusterSpec:
    """A lab, or else the address of someone's scheduler."""

    lab: Lab | None
    scheduler: str | None
    timeout_seconds: int

    @classmethod
    def of(cls, lab_file: Path | None, scheduler: str | None, timeout_seconds: int) -> Self:
        if lab_file is not None and scheduler is not None:
            raise InputError("give --lab or --scheduler, not both")
        lab = None if lab_file is None else read_lab(lab_file)
        require_extra()
        return cls(lab, scheduler, timeout_seconds)

    def open(self, progress: Progress) -> AbstractContextManager["Cluster"]:
        from harness.lab.cluster import existing_cluster, lab_cluster

        if self.lab:
            return lab_cluster(self.lab, self.timeout_seconds)
        return existing_cluster(self.scheduler or "", self.timeout_seconds, progress.note)


@dataclass(frozen=True)
class PackedSelection:
    """Parameter files travel. Other paths are looked up on each machine."""

    selection: Selection
    params: tuple[str, ...]

    @classmethod
    def of(cls, selection: Selection) -> Self:
        for path in selection.params:
            read_parameter_file(path)  # so that a mistake is told here, once, under its own name
        texts = tuple(read_text(path, limit_bytes=LIMIT_BYTES) for path in selection.params)
        return cls(replace(selection, params=()), texts)

    @contextmanager
    def unpacked(self, build: BuildOptions) -> Iterator[Selection]:
        with tempfile.TemporaryDirectory(prefix="harness-") as folder:
            paths = [Path(folder, f"params-{n}.toml") for n in range(1, len(self.params) + 1)]
            for path, text in zip(paths, self.params, strict=True):
                path.write_text(text, encoding="utf-8")
            yield replace(self.selection, params=paths, compiler=build.first_compiler)


def build_on(machine: Machine, asked: BuildOptions) -> BuildOptions:
    """The command line outranks the lab file."""
    return replace(
        asked, compilers=asked.compilers or machine.compilers, cflags=asked.cflags or machine.cflags
    )
