"""The best estimate of each family's failure rate."""

from dataclasses import dataclass

from harness.analysis.failure import errors, rules
from harness.analysis.failure.magnitudes import mean_chance_over
from harness.analysis.failure.newhope import FACES, face_rule
from harness.analysis.failure.tails import Rate, mean_chance
from harness.model.families.bcns import Bcns
from harness.model.families.frodo import Frodo, PlainLwe
from harness.model.families.mlkem import DEGREE, MlKem
from harness.model.families.newhope import NewHopeParameters
from harness.model.families.ringpow2 import RingPow2Parameters
from harness.model.families.ringprime import RingPrimeParameters
from harness.model.families.round5 import Round5
from harness.model.parameters import Parameters

_LOG2_FACES_OVERLAP = -8
"""Above this rate per bit, a NewHope error often passes two faces and is counted twice."""


@dataclass(frozen=True)
class Failure:
    per_symbol: Rate
    symbols: int
    """Key symbols in one exchange: coefficients, or key bits for NewHope."""
    method: str

    @property
    def wrong_symbols(self) -> Rate:
        """Expected in one exchange, and so a bound on the chance that the keys differ."""
        return self.per_symbol.times(self.symbols)


def failure_rate(parameters: Parameters) -> Failure | None:
    """None for a kind that has no failure model."""
    match parameters:
        case NewHopeParameters():
            return _newhope(parameters)
        case Bcns() | RingPow2Parameters():
            return _power_of_two_ring(parameters)
        case RingPrimeParameters():
            return _prime_ring(parameters)
        case PlainLwe():
            return _frodo(parameters)
        case Round5():
            return _round5(parameters)
        case MlKem():
            return _mlkem(parameters)
    return None


def _newhope(p: NewHopeParameters) -> Failure:
    rate = mean_chance_over(
        p.noise, lambda law: errors.newhope_projection(law, p.noise, p.n), face_rule(p.q)
    ).times(FACES / 2)
    if rate.log2 > _LOG2_FACES_OVERLAP:
        rate = Rate(min(rate.log2, -1), "upper_bound")
    return Failure(rate, p.n // 4, "projection on each of 16 faces, with the hint's offset")


def _power_of_two_ring(p: Bcns | RingPow2Parameters) -> Failure:
    rate = mean_chance(errors.independent_products(p.noise, 2 * p.n), rules.ramp(p.q, 1, dither=1))
    return Failure(rate, p.n, "independent products, one-bit hint")


def _prime_ring(p: RingPrimeParameters) -> Failure:
    n = p.m - 1
    rule = rules.ramp(p.q, 1, dither=1)
    rate = mean_chance_over(p.noise, lambda law: errors.prime_ring(law, p.noise, n), rule)
    return Failure(rate, n, "chains of dependent products, one-bit hint")


def _frodo(p: PlainLwe) -> Failure:
    rule, hint = (rules.ramp, "one-bit") if isinstance(p, Frodo) else (rules.nearest, "no")
    error = errors.independent_products(p.noise, 2 * p.n)
    rate = mean_chance(error, rule(p.q, p.bits_per_coefficient))
    return Failure(rate, p.coefficients, f"independent products, {hint} hint")


def _round5(p: Round5) -> Failure:
    rule = rules.nearest(p.q, p.bits_per_coefficient, spacing=p.q // p.p)
    rate = mean_chance(errors.round5(p.h, p.q, p.p, p.t), rule)
    return Failure(rate, p.coefficients, "balanced rounding errors, summing to a multiple of q/p")


def _mlkem(p: MlKem) -> Failure:
    error = errors.mlkem(p.k * DEGREE, p.q, p.eta1, p.eta2, p.du, p.dv)
    rate = mean_chance(error, rules.at_least(p.q // 4, p.q))
    return Failure(rate, DEGREE, "independent products and compression errors")
