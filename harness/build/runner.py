"""Builds the native runner."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from harness.build.builder import BuildFailure, build
from harness.build.recipe import Recipe
from harness.build.toolchain import Toolchain
from harness.build.tree import unit_from, with_common
from harness.catalog.families import SCHEMES
from harness.model.errors import MachineError
from harness.model.progress import SILENT, Progress

NATIVE = Path(__file__).resolve().parent.parent / "native"
# The runner's malloc counts the plug-ins' allocations, so they must be able to see it.
_LINK_FLAGS = ("-rdynamic", "-pthread", "-ldl", "-lm")


def runner_recipe(*flags: str) -> Recipe:
    files = {f"native/{path.name}": path.read_bytes() for path in sorted(NATIVE.glob("*.[ch]"))}
    unit = unit_from(SCHEMES, [name for name in files if name.endswith(".c")], "ref", given=files)
    unit = replace(unit, flags=(*unit.flags, "-D_GNU_SOURCE", *flags))
    return Recipe(with_common(SCHEMES, unit, "ref"), _LINK_FLAGS, product="program")


def build_tools(
    recipes: Iterable[Recipe], toolchain: Toolchain, progress: Progress, what: str, hint: str = ""
) -> list[Path]:
    """Builds our own programs. They ignore the user's flags, to cost the same in every run."""
    paths = []
    for built in build([(recipe, toolchain.with_flags("-O2")) for recipe in recipes], progress):
        if isinstance(built, BuildFailure):
            raise MachineError(f"{what} {built.reason}{hint}")
        paths.append(built.path)
    return paths


def build_runner(toolchain: Toolchain, progress: Progress = SILENT) -> Path:
    needs = "the sanitizers' runtime" if toolchain.sanitized else "the C library's headers"
    what, hint = f"with {toolchain.compiler}, the runner", f"; are {needs} installed?"
    return build_tools([runner_recipe()], toolchain, progress, what, hint)[0]


def build_valgrind_runner(
    toolchain: Toolchain, valgrind: Path, progress: Progress = SILENT
) -> Path:
    """The runner that can poison secrets, with the headers installed beside `valgrind`."""
    headers = valgrind.resolve().parent.parent / "include"
    recipe = runner_recipe("-DRUNNER_VALGRIND", "-idirafter", str(headers))
    hint = "; are its headers installed?"
    return build_tools([recipe], toolchain, progress, "the runner for Valgrind", hint)[0]
