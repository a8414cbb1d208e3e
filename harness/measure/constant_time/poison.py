"""Secrets poisoned under Valgrind: finds each branch and address that depends on one."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from harness.build.elf import outside_libraries
from harness.measure.constant_time.findings import UNMARKED_SEED, answers_for_keypair, some
from harness.measure.kem import Flags, Kem
from harness.measure.runner import Conversation, PluginError, Reply, Runner
from harness.model.run import OPERATIONS, Check
from harness.model.scheme import FamilySource, Implementation

METHOD = "valgrind"
CANNOT_RUN = "it uses an instruction that Valgrind cannot run, such as one of AVX-512"
_SLOWDOWN = 20
_OPTIONS = (
    "--tool=memcheck",
    "--quiet",
    "--command-line-only=yes",  # a .valgrindrc could suppress findings
    "--error-limit=no",
    "--leak-check=no",
    "--read-inline-info=no",
    "--vgdb=no",
    "--num-callers=30",
    "--max-stackframe=268435456",
)
# An address has 8 bytes. A use of 1 is the count of a vector shift, which takes constant time.
_SUPPRESSIONS = "{\n shift-count\n Memcheck:Value1\n obj:*\n}\n"
_BEYOND_VALGRIND = re.compile(r"avx512\w*|vaes|vpclmulqdq|gfni|sha_ni|sve\w*")
_FINDING = re.compile(
    r"== (?:(?P<branch>Conditional jump or move depends on)|Use of) uninitialised.*\n"
    r"(?P<stack>(?:==\d+== +(?:at|by) .*\n)+)"
)
_OTHER_ERROR = re.compile(r"== (Invalid|Syscall param|Mismatched|Source and destination|Argument) ")
_FRAME = re.compile(r"0x[0-9A-F]+: (.+?)(?: \(([^()]*)\))?$", re.M)


@dataclass(frozen=True)
class _Call:
    name: str
    reply: Reply
    findings: list[str]
    other_errors: bool


def read_findings(log: str) -> Iterator[str]:
    for found in _FINDING.finditer(log):
        frames = _FRAME.findall(found["stack"]) or [("???", "")]
        place = frames[0][0]
        if len(frames) > 1 and re.search(r"vg_replace|vgpreload|libc\.so", frames[0][1]):
            place += f", called by {frames[1][0]}"
        place = place.replace("???", "code without symbols")
        yield f"a secret {'branch' if found['branch'] else 'index'} in {place}"


class Memcheck(ExitStack):
    """Checks plug-ins in turn. They share a process while they pass, since starting one is slow."""

    def __init__(self, valgrind: str, runner: Runner) -> None:
        super().__init__()
        self._valgrind, self._runner = valgrind, runner
        self._process: tuple[Conversation, TextIO] | None = None

    def check(self, implementation: Implementation, path: Path) -> Check:
        if beyond := next(filter(_BEYOND_VALGRIND.fullmatch, implementation.cpu_features), None):
            return Check(METHOD, "skipped", f"Valgrind cannot run {beyond} code")
        conversation, log = self._process = self._process or self._start()
        calls: list[_Call] = []
        try:
            kem = Kem(conversation, path)
            kem.seed(0)
            plan = [(name, number, 0) for number, name in enumerate(OPERATIONS)]
            if Flags.CCA in kem.descriptor.flags:
                plan.append(("decaps of an invalid ciphertext", OPERATIONS.index("decaps"), 1))
            for name, number, tamper in plan:
                log.read()
                reply = kem.ask("poison", number, tamper)
                calls.append(_read_call(name, reply, log.read(), calls))
            kem.ask("teardown")
            gap = _gap(calls, kem.descriptor.flags)
            # Valgrind prints no error twice, and another plug-in may share this one's libraries.
            spent = any(
                call.other_errors or (call.findings and outside_libraries(path)) for call in calls
            )
        except PluginError as error:
            gap = CANNOT_RUN if "SIGILL" in str(error) else f"under Valgrind, {error}"
            spent = True
        if spent:
            self._process = None
            self.close()
        return _verdict(implementation, calls, gap)

    def _start(self) -> tuple[Conversation, TextIO]:
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        (folder / "suppressions").write_text(_SUPPRESSIONS)
        log = self.enter_context((folder / "log").open("w+", errors="replace"))
        files = (
            f"--log-file={str(folder).replace('%', '%%')}/log",
            f"--suppressions={folder}/suppressions",
        )
        command = (self._valgrind, *_OPTIONS, *files, *self._runner.command)
        runner = Runner(command, _SLOWDOWN * self._runner.timeout_seconds)
        return self.enter_context(runner.start()), log


def _read_call(name: str, reply: Reply, log: str, earlier: list[_Call]) -> _Call:
    """Errors that are counted but not printed repeat those of an earlier call."""
    findings = list(read_findings(log))
    other_errors = bool(_OTHER_ERROR.search(log)) or any(call.other_errors for call in earlier)
    if reply["errors"] and not (findings or other_errors):
        if first := next((call for call in earlier if call.findings), None):
            findings = [f"a leak that was already found, such as {first.findings[0]}"]
        other_errors = not first
    return _Call(name, reply, findings, other_errors)


def _gap(calls: list[_Call], flags: Flags) -> str | None:
    """Why the absence of findings proves too little."""
    if Flags.CALLER_RANDOM not in flags:
        return "it draws its own randomness, which cannot be poisoned"
    for call in calls:
        if call.other_errors:
            return f"Valgrind reports errors of another kind in {call.name}, such as a bad read"
        if call.name in OPERATIONS and not call.reply["reached"]:
            return f"the poison did not reach the secret that {call.name} gives"
    return None


def _verdict(implementation: Implementation, calls: list[_Call], gap: str | None) -> Check:
    leaks: list[str] = []
    doubts: list[str] = []
    for call in calls:
        declassifies = bool(call.reply["declassifications"])
        certain = call.name != "keypair" or answers_for_keypair(implementation, declassifies)
        (leaks if certain else doubts).extend(f"{call.name} has {f}" for f in call.findings)
    if leaks:
        return Check(METHOD, "failed", some(leaks))
    if doubts:
        return Check(METHOD, "skipped", f"{doubts[0]}, but {UNMARKED_SEED}")
    if gap:
        return Check(METHOD, "skipped", gap)
    reason = f"no secret branch or index in {', '.join(call.name for call in calls)}"
    if not isinstance(implementation.source, FamilySource):
        reason += "; any choice of code at run time saw no AVX-512, VAES, GFNI or SHA-NI"
    return Check(METHOD, "ok", reason)
