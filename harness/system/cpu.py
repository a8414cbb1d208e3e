"""What the kernel says about the processor and each of its cores."""

import platform
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path("/")
"""Where /proc and /sys are."""
ALIKE = 0.9
"""Cores of one design differ by less than this in top frequency, and so in capacity."""
_KINDS = {"cpu_core": "performance", "cpu_atom": "efficiency", "cpu_lowpower": "efficiency"}
"""Intel's hybrid processors have one set of counters, a PMU, for each kind of core."""


@dataclass(frozen=True)
class Core:
    name: str
    model: tuple[str, ...]
    """On x86, the vendor, family and model."""
    microcode: str | None
    kind: str | None
    """`performance` or `efficiency`; None where all cores are alike."""
    pmu_type: int
    """Of its own counters on a hybrid Intel processor, and otherwise 0."""


def read_setting(path: str) -> str:
    """The text of a file in /proc or /sys, or nothing where the machine does not have it."""
    try:
        return (ROOT / path.lstrip("/")).read_text(errors="replace").strip()
    except OSError:
        return ""


def listed_cores(path: str) -> set[int]:
    """From a list such as `0-3,8`."""
    ranges = (part.partition("-") for part in read_setting(path).split(",") if part)
    return {core for first, _, last in ranges for core in range(int(first), int(last or first) + 1)}


@cache
def cpuinfo(core: int | None = None) -> dict[str, str]:
    """The fields of /proc/cpuinfo: the core's own, and otherwise the first that is listed."""
    fields: dict[str, str] = {}
    current = None
    for line in read_setting("/proc/cpuinfo").splitlines():
        name, _, value = (part.strip() for part in line.partition(":"))
        current = value if name == "processor" else current
        if current == str(core) or name.lower() not in fields:
            fields[name.lower()] = value
    return fields


def cpu_features() -> frozenset[str]:
    return frozenset((cpuinfo().get("flags") or cpuinfo().get("features", "")).split())


def cpu_name(core: int | None = None) -> str:
    """Of one core. That of the whole processor must stay as it is: labels are made from it."""
    info = cpuinfo(core)
    name = " ".join(info.get("model name", "").split())
    if "cpu part" in info and (core is not None or not name):  # Arm names all its kinds alike
        return " ".join(
            [name or platform.machine(), info.get("cpu implementer", ""), info["cpu part"]]
        )
    model = [f"{key.split()[-1]} {info[key]}" for key in ("cpu family", "model") if key in info]
    return f"{name} ({', '.join(model)})" if name and model else name or platform.machine()


def core_rank(core: int) -> tuple[bool, int, int]:
    """Greater for a faster core. With Hyper-Threading, x86 gives all cores the same capacity."""
    highest_khz = _number(f"/sys/devices/system/cpu/cpu{core}/cpufreq/cpuinfo_max_freq")
    return _pmu(core) == "cpu_core", _capacity(core), highest_khz


def core_times() -> dict[int, tuple[int, int]]:
    """For each core, its idle time and its whole time so far, in the kernel's ticks."""
    lines = re.findall(r"^cpu(\d+)((?: \d+){8})", read_setting("/proc/stat"), re.MULTILINE)
    ticks = {int(core): list(map(int, numbers.split())) for core, numbers in lines}
    return {core: (found[3] + found[4], sum(found)) for core, found in ticks.items()}


@cache
def describe_core(core: int) -> Core:
    info, pmu = cpuinfo(core), _pmu(core)
    capacities = set(map(_capacity, listed_cores("/sys/devices/system/cpu/online")))
    kind = _KINDS[pmu] if pmu else None
    if not pmu and capacities and min(capacities) < (fast := ALIKE * max(capacities)):
        kind = "performance" if _capacity(core) >= fast else "efficiency"
    return Core(
        name=cpu_name(core),
        model=tuple(info.get(key, "") for key in ("vendor_id", "cpu family", "model")),
        microcode=info.get("microcode"),
        kind=kind,
        pmu_type=_number(f"/sys/devices/{pmu}/type") if pmu else 0,
    )


def _pmu(core: int) -> str | None:
    return next((pmu for pmu in _KINDS if core in listed_cores(f"/sys/devices/{pmu}/cpus")), None)


def _capacity(core: int) -> int:
    return _number(f"/sys/devices/system/cpu/cpu{core}/cpu_capacity")


def _number(path: str) -> int:
    text = read_setting(path)
    return int(text) if text.isdigit() else 0
