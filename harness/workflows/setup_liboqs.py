"""`harness setup liboqs`: builds the liboqs that its makers ship in their `oqs-sys` crate."""

import json
import shutil
import subprocess
from pathlib import Path

from harness.catalog.liboqs import cached_prefix
from harness.model.errors import MachineError
from harness.model.progress import SILENT, Progress
from harness.system import processes
from harness.system.locks import locked

TIMEOUT_SECONDS = 3 * 3600
_MANIFEST = """\
[package]
name = "liboqs-for-harness"
version = "0.0.0"
edition = "2021"

[lib]
path = "empty.rs"

[dependencies]
oqs-sys = { version = "=0.11.0", default-features = false, features = ["kems", "vendored"] }

# Keeps cargo from adopting a workspace above the cache.
[workspace]
"""
_TOOLS = {"cargo": "install Rust, with rustup", "cmake": "Debian has it in the package cmake"}


def setup_liboqs(jobs: int | None = None, progress: Progress = SILENT) -> bool:
    """False if the cache has it already. A build that was interrupted resumes."""
    prefix = cached_prefix()
    crate = prefix.with_name(f"{prefix.name}-crate")
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with locked(
            prefix.with_suffix(".lock"), lambda: progress.note("Waiting for another setup.")
        ):
            if (prefix / "lib" / "liboqs.a").is_file() and (prefix / "include" / "oqs").is_dir():
                return False
            _install(_cargo_build(crate, jobs, progress), crate / "staged", prefix)
            shutil.rmtree(crate, ignore_errors=True)
    except OSError as error:
        raise MachineError(
            f"cannot write {prefix}: {error.strerror};"
            " free some space, or set HARNESS_CACHE to another place"
        ) from None
    return True


def _cargo_build(crate: Path, jobs: int | None, progress: Progress) -> Path:
    """The folder into which the crate's build script installed the C library."""
    for tool, remedy in _TOOLS.items():
        if not shutil.which(tool):
            raise MachineError(f"building liboqs needs {tool}, which was not found; {remedy}")
    crate.mkdir(exist_ok=True)
    (crate / "Cargo.toml").write_text(_MANIFEST)
    (crate / "empty.rs").touch()
    progress.note("Building liboqs with cargo. This takes some minutes, once.")
    command = ["cargo", "build", "--message-format=json-render-diagnostics", "--target-dir=target"]
    command += ["--jobs", str(jobs or len(processes.usable_cores()))]
    try:
        status, output = processes.run(command, timeout=TIMEOUT_SECONDS, cwd=crate)
    except subprocess.TimeoutExpired:
        raise MachineError(
            f"cargo took over {TIMEOUT_SECONDS // 3600} hours; run the command again to resume"
        ) from None
    lines = output.splitlines()
    messages = [json.loads(line) for line in lines if line.startswith('{"reason"')]
    folders = [m["out_dir"] for m in messages if "out_dir" in m and "oqs-sys" in m["package_id"]]
    if status == 0 and folders:
        return Path(folders[0])
    log = crate / "cargo.log"
    log.write_text(output)
    if "Unable to find libclang" in output:
        cause = "it needs libclang; Debian has it in the package libclang-dev"
    else:
        cause = next((line for line in lines if line.startswith("error")), f"exit status {status}")
    raise MachineError(f"cargo could not build liboqs: {cause}; its output is in {log}")


def _install(built: Path, staged: Path, prefix: Path) -> None:
    """The prefix appears whole or not at all."""
    archive = next(built.glob("lib*/liboqs.a"), None)
    if not archive:
        raise MachineError(f"cargo left no liboqs.a in {built}; delete that folder and try again")
    shutil.rmtree(staged, ignore_errors=True)
    shutil.copytree(built / "include", staged / "include")
    (staged / "lib").mkdir()
    shutil.copy(archive, staged / "lib")
    shutil.rmtree(prefix, ignore_errors=True)
    staged.rename(prefix)
