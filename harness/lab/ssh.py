"""Commands on a lab's machines, through the user's own `ssh`, configuration and agent."""

import json
import re
import select
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from harness.lab.identity import MARK
from harness.lab.machines import Machine
from harness.model.errors import MachineError
from harness.system import processes

LOOPBACK = "127.0.0.1"
SETUP_REMEDY = "run `harness lab setup`"
START_SECONDS = 60
"""For Python to start and import Dask, once the machine has answered."""

_SSH_FAILED = 255
_TUNNEL_NOISE = re.compile(r"^(channel \d+: |connect_to ).*", re.M)
# These outrank the user's configuration.
_OPTIONS = (
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "NoHostAuthenticationForLocalhost=no",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
    "ControlPersist=no",
    "LogLevel=INFO",
    "ServerAliveCountMax=3",
)
# The environment is the one that bootstrap.py makes.
_CHOOSE_PYTHON = (
    'p="$1/venv-$(uname -m)/bin/python"; [ -x "$p" ] || p="$2";'
    ' OPENBLAS_NUM_THREADS=1 exec "$p" -P -m "$3"'
)


class CommandError(MachineError):
    """The command failed on the machine, and not ssh itself."""


@dataclass(frozen=True)
class Ssh:
    config: Path | None
    timeout_seconds: int

    def __post_init__(self) -> None:
        if not shutil.which("ssh"):
            raise MachineError("ssh was not found; Debian has it in openssh-client")

    @contextmanager
    def start(
        self, machine: Machine, command: Sequence[str], stdin: IO[bytes] | None = None
    ) -> Iterator["Session"]:
        """The words of `command` reach the machine as they are: no shell expands them."""
        with (
            tempfile.TemporaryDirectory(prefix="harness-") as folder,
            tempfile.TemporaryFile() as log,
        ):
            control = f"{folder}/ssh"
            options = [
                *_OPTIONS,
                f"ConnectTimeout={self.timeout_seconds}",
                f"ServerAliveInterval={max(self.timeout_seconds // 4, 1)}",
            ]
            words = ["ssh", "-T", "-M", "-S", control, *(f"-o{option}" for option in options)]
            words += ["-F", str(self.config)] if self.config else []
            words += ["--", machine.address, f"exec {shlex.join(command)}"]
            with processes.child(
                words, stdin=stdin or subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0
            ) as process:
                yield Session(process, log, control)


def harness_module(machine: Machine, module: str) -> list[str]:
    """Runs in what `lab setup` installed, or else in the machine's `python` itself."""
    return ["sh", "-c", _CHOOSE_PYTHON, "sh", machine.directory, machine.python, module]


class Session:
    """One connection and its command. Each method raises MachineError once that has ended."""

    def __init__(self, process: subprocess.Popen[bytes], log: IO[bytes], control: str) -> None:
        self._process, self._log, self._control = process, log, control
        self._unread = b""

    def receive(self, seconds: float) -> dict[str, Any] | None:
        """The next message that the command announces; None if there is none in time."""
        assert self._process.stdout
        deadline = time.monotonic() + seconds
        while True:
            while b"\n" in self._unread:
                line, self._unread = self._unread.split(b"\n", 1)
                if line.startswith(MARK.encode()):
                    message: dict[str, Any] = json.loads(line[len(MARK) :])
                    if "error" in message:
                        raise CommandError(message["error"])
                    return message
            left = max(deadline - time.monotonic(), 0)
            if not select.select([self._process.stdout], [], [], left)[0]:
                return None
            if not (data := self._process.stdout.read(1 << 16)):
                raise self._ending()
            self._unread += data

    def expect(self, seconds: float) -> dict[str, Any]:
        if (message := self.receive(seconds)) is None:
            raise CommandError(f"it gave no answer in {seconds:.0f} s")
        return message

    def send(self, message: object) -> None:
        assert self._process.stdin
        try:
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
        except BrokenPipeError:
            raise self._ending() from None

    def hang_up(self, seconds: float) -> None:
        """Closes the command's input, and gives it so long to end. For any thread."""
        assert self._process.stdin
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(seconds)
        self._process.terminate()

    def forward_from_there(self, port_here: int) -> int:
        """Gives the port on the machine's loopback that now leads to ours."""
        return int(self._forward("-R", 0, port_here).split()[-1])

    def forward_from_here(self, port_here: int, port_there: int) -> None:
        self._forward("-L", port_here, port_there)

    def _forward(self, direction: str, entrance: int, destination: int) -> str:
        route = f"{LOOPBACK}:{entrance}:{LOOPBACK}:{destination}"
        command = ["ssh", "-F", "none", "-S", self._control, "-O", "forward", direction, route]
        try:
            status, output = processes.run([*command, LOOPBACK], timeout=START_SECONDS)
        except subprocess.TimeoutExpired:
            raise MachineError("ssh did not forward a port in time") from None
        if status:
            raise MachineError(
                f"ssh could not forward a port ({last_line(output)}); its sshd must have"
                " AllowTcpForwarding yes"
            )
        return output

    def _ending(self) -> MachineError:
        status = self._process.wait()
        self._log.seek(0)
        said = last_line(_TUNNEL_NOISE.sub("", self._log.read().decode(errors="replace")))
        if status != _SSH_FAILED:
            return CommandError(said or f"the harness there ended with status {status}")
        if "Host key verification failed" in said:
            said = "its host key is unknown or has changed; verify it by logging in once with ssh"
        elif "Permission denied" in said:
            said += " Load a key into your agent: no password is asked for"
        return MachineError(said or "the connection or the harness there was killed")


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()[:300]
