"""The proposal for each family. Its tilts come from the family's failure model."""

from harness.analysis.failure.magnitudes import magnitudes
from harness.analysis.failure.models import model_of
from harness.analysis.failure.variables import Reals, Variable
from harness.analysis.tilting.products import Matrices, NewHopeRing, PowerOfTwoRing, PrimeRing
from harness.analysis.tilting.proposal import MAX_RUNGS, Proposal, ladder
from harness.analysis.tilting.steering import Intervals, VoronoiCells
from harness.model.families.bcns import Bcns
from harness.model.families.frodo import Frodo, PlainLwe
from harness.model.families.newhope import NewHopeParameters
from harness.model.families.ringpow2 import RingPow2Parameters
from harness.model.families.ringprime import RingPrimeParameters
from harness.model.families.round5 import Round5
from harness.model.parameters import NoisyParameters, Parameters

MAX_BOUND = 256
MAX_NEWHOPE_BOUND = 64
_NEWHOPE_TABLE_ENTRIES = 20_000_000


class CannotTiltError(Exception):
    """The message says why."""


def proposal_for(parameters: Parameters) -> Proposal:
    match p := parameters:
        case NewHopeParameters():
            affordable = _NEWHOPE_TABLE_ENTRIES // NewHopeRing.table_entries(p.noise)
            tilts = _tilts(p, MAX_NEWHOPE_BOUND, min(MAX_RUNGS, affordable))
            return Proposal(tilts, NewHopeRing(p.noise, p.n, tilts), VoronoiCells(p.q))
        case Bcns() | RingPow2Parameters():
            tilts = _tilts(p)
            return Proposal(tilts, PowerOfTwoRing(p.noise, p.n, tilts), Intervals(p.q, 4, dither=1))
        case RingPrimeParameters():
            tilts = _tilts(p)
            return Proposal(tilts, PrimeRing(p.noise, p.m - 1, tilts), Intervals(p.q, 4, dither=1))
        case PlainLwe():
            tilts = _tilts(p)
            products = Matrices(p.noise, p.n, tilts, nbar=p.nbar, symbols=p.coefficients)
            steering = Intervals(p.q, 2 << p.bits_per_coefficient) if isinstance(p, Frodo) else None
            return Proposal(tilts, products, steering)
        case Round5():
            raise CannotTiltError(
                "Round5's errors come from rounding, so there is no noise to supply or tilt;"
                " its model can be checked on weakened sets"
            )
    raise CannotTiltError("there is no tilted law for this kind of scheme")


def _tilts(parameters: NoisyParameters, limit: int = MAX_BOUND, rungs: int = MAX_RUNGS) -> Reals:
    noise = parameters.noise
    if noise.bound > limit:
        raise CannotTiltError(f"the noise reaches {noise.bound}, and tilting goes up to {limit}")
    model = model_of(parameters)
    assert model
    error = model.error if isinstance(model.error, Variable) else model.error(magnitudes(noise))
    if error.high < model.rule.above:
        raise CannotTiltError(
            f"its rate is exactly zero: the error never exceeds {error.high:,},"
            f" and failures begin at {model.rule.above:,}"
        )
    return ladder(error, model.rule.above, rungs)
