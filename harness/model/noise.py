"""Noise laws, written `table:88,61,20,3`, `cbd:K`, `uniform:B` or `dgauss:SIGMA`."""

import math
import re
from dataclasses import dataclass
from functools import cache

MAX_BOUND = 1024
"""No law may reach further from zero."""
MAX_SIGMA = 60
GAUSSIAN_PRECISION_BITS = 192
_ROOT_TWO_PI = re.compile(r"(.+)/(?:sqrt|√)\(2\*?(?:pi|π)\)")
_FORMS = "write table:W0,W1,…, cbd:K, uniform:B or dgauss:SIGMA"


@dataclass(frozen=True)
class Table:
    """Weights of 0 and then of each sign of 1, 2 and so on."""

    weights: tuple[int, ...]

    @property
    def total(self) -> int:
        return 2 * sum(self.weights) - self.weights[0]

    @property
    def bound(self) -> int:
        return len(self.weights) - 1

    def weight(self, magnitude: int) -> float:
        return self.weights[magnitude] / self.total

    def __str__(self) -> str:
        return "table:" + ",".join(map(str, self.weights))


@dataclass(frozen=True)
class Binomial:
    """ψ_k: the difference of two sums of k fair bits."""

    k: int

    @property
    def bound(self) -> int:
        return self.k

    def weight(self, magnitude: int) -> float:
        return math.comb(2 * self.k, self.k + magnitude) / (1 << 2 * self.k)

    def __str__(self) -> str:
        return f"cbd:{self.k}"


@dataclass(frozen=True)
class Uniform:
    """Uniform on the integers from −bound to bound."""

    bound: int

    def weight(self, magnitude: int) -> float:
        return 1.0

    def __str__(self) -> str:
        return f"uniform:{self.bound}"


@dataclass(frozen=True)
class Gaussian:
    """The discrete Gaussian, cut where its weight falls below the sampler's precision.

    `scale` is σ, or σ·√(2π) if `over_root_two_pi`. The latter, written `dgauss:8/sqrt(2pi)`,
    keeps the papers' σ exact for tables of 192 bits.
    """

    scale: float
    over_root_two_pi: bool = False

    @property
    def sigma(self) -> float:
        return self.scale / math.sqrt(2 * math.pi) if self.over_root_two_pi else self.scale

    @property
    def bound(self) -> int:
        return max(
            1, math.floor(self.sigma * math.sqrt(2 * GAUSSIAN_PRECISION_BITS * math.log(2)) - 0.5)
        )

    def weight(self, magnitude: int) -> float:
        return math.exp(-(magnitude**2) / (2 * self.sigma**2))

    def __str__(self) -> str:
        scale = repr(self.scale).removesuffix(".0")
        return f"dgauss:{scale}" + ("/sqrt(2pi)" if self.over_root_two_pi else "")


Noise = Table | Binomial | Uniform | Gaussian


@cache
def probabilities(noise: Noise) -> tuple[float, ...]:
    """The probability of each value from −bound to bound."""
    weights = [noise.weight(abs(x)) for x in range(-noise.bound, noise.bound + 1)]
    total = math.fsum(weights)
    return tuple(weight / total for weight in weights)


def variance(noise: Noise) -> float:
    return math.fsum(p * x * x for x, p in enumerate(probabilities(noise), start=-noise.bound))


def parse_noise(text: str) -> Noise:
    """Raises ValueError with the rule that the text breaks."""
    kind, _, argument = (part.strip() for part in text.lower().partition(":"))
    if kind == "table":
        return _table(argument)
    if kind == "cbd":
        return Binomial(_bound(argument, "K in cbd:K"))
    if kind == "uniform":
        return Uniform(_bound(argument, "B in uniform:B"))
    if kind == "dgauss":
        return _gaussian(argument)
    raise ValueError(f"unknown noise law {text[:40]!r}; {_FORMS}")


def _whole(text: str) -> int | None:
    return int(text) if re.fullmatch(r"\s*\+?[0-9]{1,20}\s*", text) else None


def _bound(text: str, what: str) -> int:
    value = _whole(text)
    if value is None or not 1 <= value <= MAX_BOUND:
        raise ValueError(f"{what} must be a whole number from 1 to {MAX_BOUND}, got {text[:40]!r}")
    return value


def _table(text: str) -> Table:
    weights = []
    for part in text.removesuffix(",").split(","):
        weight = _whole(part)
        if weight is None:
            raise ValueError(f"a weight must be a whole number, 0 or more, got {part[:40]!r}")
        weights.append(weight)
    while weights and weights[-1] == 0:
        weights.pop()
    if not 2 <= len(weights) <= MAX_BOUND + 1:
        raise ValueError(
            f"a table must give weight to a value from 1 to {MAX_BOUND}, and none beyond"
        )
    return Table(tuple(weights))


def _gaussian(text: str) -> Gaussian:
    scaled = _ROOT_TWO_PI.fullmatch(text.replace(" ", ""))
    try:
        law = Gaussian(float(scaled[1] if scaled else text), scaled is not None)
    except ValueError:
        raise ValueError(f"SIGMA in dgauss:SIGMA must be a number, got {text[:40]!r}") from None
    if not 0.25 <= law.sigma <= MAX_SIGMA:
        raise ValueError(f"SIGMA in dgauss:SIGMA must be from 0.25 to {MAX_SIGMA}, got {text!r}")
    return law


def log_weights(noise: Noise) -> list[float]:
    """ln Pr[x] for x from 0 to the law's bound; −inf where a table has no weight.

    As plain numbers, the ends of a wide binomial would underflow.
    """
    if isinstance(noise, Binomial):
        k = noise.k
        return [math.log(math.comb(2 * k, k + x)) - k * math.log(4) for x in range(k + 1)]
    return [math.log(p) if p else -math.inf for p in probabilities(noise)[noise.bound :]]
