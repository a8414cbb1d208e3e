"""The output of liboqs's `speed_kem`."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median

from harness.model.run import OPERATIONS, Clock, Environment, Series
from harness.model.scheme import Sizes
from harness.store.importers.benchmark import MAX_MEASUREMENTS, Benchmark, Measurement
from harness.store.importers.lines import Line

_OPERATIONS = {
    "keygen": "keypair",
    "encaps": "encaps",
    "decaps": "decaps",
    "fullcycletest": "exchange",
}
_COLUMNS = 7
_SIZES = ("public key", "secret key", "ciphertext", "shared secret key")
_KEPT = {"target platform", "compiler", "oqs version", "cpu exts active", "aes", "sha-2", "sha-3"}
_NUMBER = re.compile(r"[0-9]{1,20}(\.[0-9]{1,20})?|[+-]?(nan|inf)(\(\w*\))?")
_WRAP = 1 << 32
_FASTEST_PER_US = 8000
"""No counter runs at 8 GHz."""


@dataclass(frozen=True)
class _Row:
    iterations: float
    mean_us: float
    deviation_us: float
    mean_counter: float

    @property
    def measured(self) -> bool:
        values = (self.iterations, self.mean_us, self.mean_counter)
        return all(0 < value < math.inf for value in values) and math.isfinite(self.deviation_us)

    @property
    def per_us(self) -> float:
        return self.mean_counter / self.mean_us

    def series(self, operation: str) -> Series:
        count, ns = int(self.iterations), round(1000 * self.mean_us)
        return Series(0, operation, self.mean_counter, samples=count, median_ns=ns)

    def may_wrap(self, per_us: float) -> bool:
        """No sample is further than the deviation times √n from the mean."""
        return (self.mean_us + self.deviation_us * math.sqrt(self.iterations)) * per_us >= _WRAP

    def fault(self, per_us: float | None) -> str | None:
        """`per_us` is the counter's rate, from the rows in which it cannot have wrapped."""
        if not self.measured:
            return f"has {self.iterations:.0f} iterations and a mean of {self.mean_counter:g}"
        said = f"{self.mean_counter:.0f} counts in {self.mean_us:.0f} µs"
        if self.per_us > _FASTEST_PER_US:
            return f"has a counter that wrapped or jumped: {said}"
        if per_us is None:
            return f"is long enough for the counter to wrap ({said}), and no shorter row can tell"
        lost = (per_us * self.mean_us - self.mean_counter) * self.iterations
        if self.may_wrap(per_us) and lost >= _WRAP / 2:
            return (
                f"has a counter that wrapped at 2^32: {said}, where others give {per_us:.0f} a µs"
            )
        return None


@dataclass
class _Algorithm:
    name: str
    rows: dict[str, _Row] = field(default_factory=dict)
    sizes: Sizes | None = None


@dataclass
class _Output:
    """One run of the program. A file may hold several."""

    banner: dict[str, str] = field(default_factory=dict)
    started: datetime | None = None
    clock: Clock | None = None
    algorithms: list[_Algorithm] = field(default_factory=list)

    def take(self, line: Line) -> None:
        text = " ".join(line.text.split())
        lower = text.lower()
        if lower.startswith("started at"):
            self.started = _time(line, text[len("started at") :].strip())
        elif self.started and "|" in text:
            self._take_cells(line, [cell.strip() for cell in text.split("|")])
        elif lower.startswith("public key bytes") and self.algorithms:
            self.algorithms[-1].sizes = _sizes(line, lower)
        elif (key := lower.partition(":")[0].strip()) in _KEPT:
            self.banner[key] = text.partition(":")[2].strip()

    def _take_cells(self, line: Line, cells: Sequence[str]) -> None:
        if len(cells) != _COLUMNS:
            raise line.error(f"{len(cells)} columns, where speed_kem writes {_COLUMNS}")
        name, figures = cells[0], [cell.lower() for cell in cells[1:]]
        if name.lower() == "operation":
            self.clock = _clock(line, figures[4], self.banner.get("target platform", ""))
        elif not name.strip("-:"):
            return  # the rule under the titles
        elif not any(figures):
            self.algorithms.append(_Algorithm(name))
        elif name.lower() not in _OPERATIONS:
            raise line.error(f"{name!r} is not an operation of speed_kem; is this speed_sig's?")
        elif not self.algorithms or name.lower() in self.algorithms[-1].rows:
            raise line.error(f"no row with an algorithm's name comes before this {name}")
        elif wrong := [cell for cell in figures if not _NUMBER.fullmatch(cell)]:
            raise line.error(f"{wrong[0]!r} is not a number as speed_kem writes them")
        else:
            count, _, mean_us, deviation_us, mean, _ = (float(f.split("(")[0]) for f in figures)
            self.algorithms[-1].rows[name.lower()] = _Row(count, mean_us, deviation_us, mean)

    def benchmark(self, end: Line) -> Benchmark:
        version = self.banner.get("oqs version", "").partition(" ")[0]
        if not (self.started and self.clock and self.algorithms):
            raise end.error("this run lacks its `Started at` line, its titles or any algorithm")
        if not version:
            raise end.error(
                "this run has no `OQS version` line, without which its names are ambiguous;"
                " import speed_kem's whole output"
            )
        rows = [row for found in self.algorithms for row in found.rows.values() if row.measured]
        rates = [row.per_us for row in rows if not row.may_wrap(_FASTEST_PER_US)]
        if self.clock.unit == "ns":
            rates = [1000]
        platform = self.banner.get("target platform", "")
        return Benchmark(
            tool="speed_kem",
            version=version,
            started=self.started,
            statistic="mean",
            clock=self.clock,
            environment=Environment(architecture=re.split(r"[- ]", platform)[0] or None),
            host=f"{platform} {self.banner.get('cpu exts active', '')}".strip(),
            measurements=tuple(
                self._measurement(found, version, median(rates) if rates else None)
                for found in self.algorithms
            ),
        )

    def _measurement(self, found: _Algorithm, version: str, per_us: float | None) -> Measurement:
        """The banner's compiler flags may be incomplete or wrong, so they are left out."""
        faults = [f"{op} {fault}" for op, row in found.rows.items() if (fault := row.fault(per_us))]
        rows = {_OPERATIONS[name]: row for name, row in found.rows.items()}
        if "exchange" not in rows and rows.keys() != set(OPERATIONS):
            faults.append("lacks a row for keygen, encaps or decaps")
        borrowed = [
            name.upper().replace("-", "")
            for name in ("aes", "sha-2", "sha-3")
            if self.banner.get(name, "").lower() == "openssl"
        ]
        return Measurement(
            algorithm=found.name,
            figures={} if faults else {name: row.series(name) for name, row in rows.items()},
            fault=faults[0] if faults else None,
            sizes=found.sizes,
            compiler=re.sub(r"\((.*)\)", r"\1", self.banner.get("compiler", "")).strip() or None,
            libraries={"liboqs": version}
            | ({"liboqs-build": f"with OpenSSL's {'+'.join(borrowed)}"} if borrowed else {}),
        )


def _time(line: Line, text: str) -> datetime:
    try:
        return datetime.strptime(text, "%Y-%m-%d %H:%M:%S")
    except ValueError:
        raise line.error(f"{text!r} is not a time of the form YYYY-MM-DD HH:MM:SS") from None


def _clock(line: Line, title: str, platform: str) -> Clock:
    """What speed_kem calls CPU cycles are a timer's ticks, except with ARM's PMU."""
    if "(ns)" in title:
        return Clock("realtime", "ns")
    if "cycles" not in title:
        raise line.error(f"the sixth column, {title!r}, is neither CPU cycles nor nanoseconds")
    if "arm pmu" in platform.lower():
        return Clock("pmccntr", "cycles")
    return Clock("performance-counter" if "windows" in platform.lower() else "tsc", "ticks")


def _sizes(line: Line, text: str) -> Sizes:
    found = dict(re.findall(r"(\w[\w ]{0,40}) bytes ?: ?([0-9]{1,12}) ?(?:,|$)", text))
    if missing := [name for name in _SIZES if name not in found]:
        raise line.error(f"the {missing[0]} bytes are missing, or not a whole number")
    return Sizes(*(int(found[name]) for name in _SIZES))


def begins_at(line: Line) -> bool:
    start = " ".join(line.text[:40].lower().split())
    return start.startswith(("configuration info", "target platform", "started at"))


def read(lines: Iterable[Line]) -> list[Benchmark]:
    benchmarks: list[Benchmark] = []
    output: _Output | None = None
    count = 0
    for line in lines:
        if output and line.text.lower().split()[:2] == ["ended", "at"]:
            benchmarks.append(output.benchmark(line))
            count += len(output.algorithms)
            output = None
        elif output and output.started and begins_at(line):
            raise line.cut_off("a new run begins before the last has its `Ended at` line")
        elif output or begins_at(line):
            output = output or _Output()
            if line.ended:
                output.take(line)
            if count + len(output.algorithms) > MAX_MEASUREMENTS:
                raise line.error(f"more than the limit of {MAX_MEASUREMENTS} measurements")
    if output or not benchmarks:
        raise line.cut_off("no `Ended at` line follows")
    return benchmarks
