"""Puts this very harness on a machine, in an environment of its own."""

import json
import tarfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.lab import wheels
from harness.lab.identity import MARK, Identity, identity, mismatch
from harness.lab.machines import Machine
from harness.lab.ssh import START_SECONDS, CommandError, Ssh, harness_module
from harness.model.errors import MachineError
from harness.model.progress import Progress

INSTALL_SECONDS = 3600
_BOOTSTRAP = Path(__file__).with_name("bootstrap.py")


@dataclass
class Installer:
    """Serves all machines at once, and packs each parcel once."""

    ssh: Ssh
    scratch: Path
    offline: bool
    given: Sequence[Path]
    """The user's wheels, for machines unlike this one."""
    identity: Identity = field(default_factory=identity)
    _parcels: dict[bool, tuple[Path, list[Path]]] = field(default_factory=dict)
    _packing: threading.Lock = field(default_factory=threading.Lock)

    def install(self, machine: Machine, progress: Progress) -> bool:
        """False if it was there already."""
        progress.stage("Connecting", 1)
        if not self._objection(machine):
            return False
        progress.stage("Installing the harness", 1)
        try:
            self._send(machine, complete=False)
        except CommandError as error:
            if not str(error).startswith("pip: "):
                raise
            progress.stage("Installing what it needs", 1)
            self._send_complete(machine)
        if objection := self._objection(machine):
            raise MachineError(f"it was installed, and yet: {objection}")
        return True

    def _objection(self, machine: Machine) -> str | None:
        command = harness_module(machine, "harness.lab.identity")
        try:
            with self.ssh.start(machine, command) as session:
                answer = session.expect(self.ssh.timeout_seconds + START_SECONDS)
        except CommandError as error:
            return str(error)
        return mismatch(answer, self.identity)

    def _send_complete(self, machine: Machine) -> None:
        try:
            self._send(machine, complete=True)
        except CommandError as error:
            remedy = (
                "if its Python or architecture is unlike this one's, add --wheels"
                if self.offline
                else "if it reaches no package registry, add --offline"
            )
            raise MachineError(f"{error}; {remedy}") from None

    def _send(self, machine: Machine, *, complete: bool) -> None:
        """Unless `complete`, only the harness goes, which is enough after a change of code."""
        parcel, (harness, pip, *_) = self._parcel(complete)
        orders = {
            "mark": MARK,
            "directory": machine.directory,
            "harness": harness.name,
            "pip": pip.name,
            "requirements": [*wheels.requirements(), *wheels.pins()],
            "registry": complete and not self.offline,
        }
        reader = f"import sys; exec(sys.stdin.buffer.read({_BOOTSTRAP.stat().st_size}))"
        command = [machine.python, "-I", "-c", reader, json.dumps(orders)]
        with parcel.open("rb") as stream, self.ssh.start(machine, command, stream) as session:
            session.expect(INSTALL_SECONDS)

    def _parcel(self, complete: bool) -> tuple[Path, list[Path]]:
        with self._packing:
            if complete not in self._parcels:
                folder = self.scratch / ("complete" if complete else "slim")
                folder.mkdir(exist_ok=True)
                paths = [wheels.own_wheel(folder), wheels.repacked("pip", folder)]
                paths += self.given if complete else []
                if complete and self.offline:
                    names = [name for name in wheels.needed_distributions() if name != "pip"]
                    paths += [wheels.repacked(name, folder) for name in names]
                with (parcel := folder / "parcel").open("wb") as file:
                    file.write(_BOOTSTRAP.read_bytes())
                    with tarfile.open(fileobj=file, mode="w|", dereference=True) as archive:
                        for path in paths:
                            archive.add(path, path.name)
                self._parcels[complete] = parcel, paths
            return self._parcels[complete]
