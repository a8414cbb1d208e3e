"""The law that tilted trials are drawn from, and the weight of each.

A trial aims at one symbol, chosen uniformly, and counts only if that symbol comes out wrong. Its
law is a mixture over the signs of the error and over a ladder of tilts, from none up to the one at
which the model expects failures. The weight is taken against the whole mixture. So the estimate
is unbiased whatever the code does, and code that fails too early is met by a lower rung.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harness.analysis.failure.magnitudes import magnitudes
from harness.analysis.failure.models import model_of
from harness.analysis.failure.tails import saddle_point
from harness.analysis.failure.variables import Integers, Reals, Variable, log_sum
from harness.analysis.observed import WeightedCounts, Weights
from harness.analysis.tilting.products import (
    Aim,
    Matrices,
    NewHopeRing,
    PowerOfTwoRing,
    PrimeRing,
    Products,
)
from harness.analysis.tilting.steering import Intervals, Steering, VoronoiCells
from harness.model.families.bcns import Bcns
from harness.model.families.frodo import Frodo, PlainLwe
from harness.model.families.newhope import NewHopeParameters
from harness.model.families.ringpow2 import RingPow2Parameters
from harness.model.families.ringprime import RingPrimeParameters
from harness.model.families.round5 import Round5
from harness.model.parameters import NoisyParameters, Parameters

MAX_RUNGS = 16
_DEVIATIONS_BETWEEN_RUNGS = 2.5
_TOP_RUNG_SHARE = 0.6
_UNSTEERED_SHARE = 0.1
"""Bob's value stays uniform this often, in case the code's hint is not where we think it is."""
MAX_BOUND = 256
MAX_NEWHOPE_BOUND = 64
_NEWHOPE_TABLE_ENTRIES = 20_000_000


def ladder(error: Variable, threshold: int, most: int = MAX_RUNGS) -> Reals:
    """Tilts that move the error's mean from 0 to the threshold in even steps."""
    top = saddle_point(error, threshold)
    deviations = math.sqrt(2 * max(0, top * threshold - error.log_mgf(top)))
    steps = max(1, min(math.ceil(deviations / _DEVIATIONS_BETWEEN_RUNGS), most - 1))
    between = [saddle_point(error, threshold * step / steps) for step in range(1, steps)]
    return np.array([0, *between, top])


@dataclass(frozen=True)
class Batch:
    """Trials for the study hook, one to a row."""

    noise: NDArray[np.int16]
    steering: Integers
    """Pairs of a coefficient's index and Bob's value there; none if there is no hint."""
    targets: Integers
    log_weights: Reals
    """ln of the true probability over the proposal's."""

    def weigh(self, wrong: NDArray[np.bool_]) -> WeightedCounts:
        """`wrong` tells, by trial and symbol, where the code's two keys differed.

        An exchange with w wrong symbols could have been found by aiming at any of them, so it
        counts as 1/w of a failed exchange.
        """
        trials, symbols = wrong.shape
        hits, spoiled = wrong[np.arange(trials), self.targets], wrong.sum(axis=1)
        logs = self.log_weights[hits] + math.log(symbols)
        return WeightedCounts(
            trials=trials,
            failed_exchanges=int(np.count_nonzero(spoiled)),
            wrong_symbols=int(spoiled.sum()),
            exchange_weights=Weights.of(logs - np.log(spoiled[hits])),
            symbol_weights=Weights.of(logs),
        )


class Proposal:
    def __init__(self, tilts: Reals, products: Products, steering: Steering | None) -> None:
        self.tilts, self.products, self.steering = tilts, products, steering
        lower = len(tilts) - 1
        self._shares = np.array([(1 - _TOP_RUNG_SHARE) / lower] * lower + [_TOP_RUNG_SHARE])
        self._faces = np.array(list(itertools.product((1, -1), repeat=products.width)))

    def draw(self, count: int, rng: np.random.Generator) -> Batch:
        products = self.products
        aim = Aim(
            rungs=rng.choice(len(self.tilts), count, p=self._shares),
            targets=rng.integers(products.symbols, size=count),
            faces=rng.choice(self._faces, count),
        )
        last = products.noise.draw(aim.rungs, aim.faces, rng)
        bob_s, alice_e, added = self._draw_product(aim, 1, rng)
        alice_s, bob_e, taken = self._draw_product(aim, -1, rng)
        noise = products.assemble([alice_s, alice_e, bob_s, bob_e], last, aim.targets, rng)

        # How much likelier each part of the mixture makes each trial: by rung, trial and face.
        log_gains = np.multiply.outer(self.tilts, (added - taken + last) @ self._faces.T)
        for secrets in (alice_s, bob_s):
            log_gains -= products.log_normalisers(secrets, aim.targets)[..., None]
        for rung, share in enumerate(self._shares):
            log_gains[rung] -= products.noise.log_mgf(rung, self._faces[0]).sum()
            log_gains[rung] += math.log(share / len(self._faces))
        steered = np.empty((count, 0, 2), np.int64)
        if self.steering:
            values, gains = self._draw_values(self.steering, aim, rng)
            steered = np.stack([products.coefficients(aim.targets), values], axis=2)
            log_gains += np.log(gains)
        return Batch(noise, steered, aim.targets, -log_sum(log_sum(log_gains, axis=2), axis=0))

    def _draw_product(
        self, aim: Aim, sign: int, rng: np.random.Generator
    ) -> tuple[Integers, Integers, Integers]:
        """A secret, the other party's error, and their product in the target's coefficients."""
        secrets = self.products.draw_secrets(aim, rng)
        slopes = self.products.slopes(secrets, aim.targets)
        projected = np.einsum("tc,tci->ti", sign * aim.faces, slopes)
        errors = self.products.noise.draw(aim.rungs, projected, rng)
        return secrets, errors, np.einsum("tci,ti->tc", slopes, errors)

    def _draw_values(
        self, steering: Steering, aim: Aim, rng: np.random.Generator
    ) -> tuple[Integers, Reals]:
        values = np.where(
            rng.random((len(aim.rungs), 1)) < _UNSTEERED_SHARE,
            rng.integers(steering.q, size=aim.faces.shape),
            steering.draw(self.tilts[aim.rungs], aim.faces, rng),
        )
        gains = np.array([steering.gain(tilt, self._faces, values) for tilt in self.tilts])
        return values, _UNSTEERED_SHARE + (1 - _UNSTEERED_SHARE) * gains


class CannotTiltError(Exception):
    """The message says why."""


def proposal_for(parameters: Parameters) -> Proposal:
    """Each kind's proposal. Its tilts come from the kind's failure model."""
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
