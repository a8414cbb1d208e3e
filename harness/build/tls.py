"""Builds the OpenSSL provider, the TLS driver, and the tether that nginx runs on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.build.adapters import include_flags, linking
from harness.build.recipe import Recipe, Unit
from harness.build.runner import NATIVE, build_tools
from harness.build.toolchain import Toolchain
from harness.build.tree import unit_from
from harness.catalog.families import SCHEMES
from harness.catalog.installed import Installation
from harness.model.progress import SILENT, Progress

_FROM_THE_RUNNER = (
    "clock",
    "gauges",
    "reply",
    "request",
    "serve",
    "stack",
    "stopwatch",
    "yardstick",
)


@dataclass(frozen=True)
class TlsTools:
    provider: Path
    driver: Path
    tether: Path


def tls_recipes(libssl: Installation) -> list[Recipe]:
    """In the order of TlsTools."""
    libcrypto = libssl.binary.with_name("libcrypto.so")
    flags, outside = linking([libssl.binary, libcrypto])
    flags += ("-pthread", "-ldl")
    provider = _unit(libssl, "tls/provider/*.c")
    driver = _unit(libssl, "tls/driver/*.c", *(f"{name}.c" for name in _FROM_THE_RUNNER))
    return [
        Recipe((provider,), flags[1:], "library", outside=outside),
        Recipe((driver,), flags, "program", outside=outside),
        Recipe((_unit(libssl, "tls/tether.c"),), product="program"),
    ]


def build_tls_tools(
    libssl: Installation, toolchain: Toolchain, progress: Progress = SILENT
) -> TlsTools:
    what = f"against {libssl.binary}, the TLS code"
    return TlsTools(*build_tools(tls_recipes(libssl), toolchain, progress, what))


def _unit(libssl: Installation, *patterns: str) -> Unit:
    def named(paths: Sequence[Path]) -> dict[str, Path]:
        return {f"native/{path.relative_to(NATIVE)}": path for path in sorted(paths)}

    sources = named([path for pattern in patterns for path in NATIVE.glob(pattern)])
    files = {**sources, **named(list(NATIVE.rglob("*.h")))}
    unit = unit_from(SCHEMES, sources, "ref", given={n: p.read_bytes() for n, p in files.items()})
    return replace(unit, flags=(*unit.flags, "-D_GNU_SOURCE", *include_flags(libssl)))
