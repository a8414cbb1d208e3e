"""Singh and Chopra's prime rings."""

import math

from harness.analysis.failure import errors, rules
from harness.analysis.failure.approximations import normal_ramp, normal_tail
from harness.analysis.failure.tails import mean_chance
from harness.analysis.security.core_svp import primal
from harness.model.families.ringprime import RingPrimeParameters
from harness.papers.sets import cell_lwe, parameters
from harness.papers.tables import Cell
from harness.papers.verdicts import Quoted, Recomputed, rounded_either_way, within

_ESTIMATOR = "from an estimator of 2015, which is not core-SVP"
_TAIL_TOLERANCE = 0.002
_RATE_TOLERANCE = 0.02
"""The paper does not say exactly how it sums the ramp, and its last digits differ from ours."""


def recompute(cell: Cell) -> Recomputed | Quoted | None:
    if "target" in cell.quantity:
        return Quoted("a design target")
    if cell.quantity == "public_key_size":
        lwe = cell_lwe(cell)
        return Recomputed(lwe.n * math.ceil(math.log2(lwe.q)), "n·⌈lg q⌉")
    if cell.table in ("figure-5", "figure-6"):
        return Quoted(_ESTIMATOR)
    if cell.table == "figure-7":
        return _beside_core_svp(cell)
    if cell.table in ("figure-8", "text"):
        return _independent_products(cell)
    if cell.table == "figure-9":
        return _normal(cell)
    return None


def _beside_core_svp(cell: Cell) -> Quoted:
    attack = primal(cell_lwe(cell))
    assert attack
    bits = attack.classical_bits if cell.quantity == "security_classical" else attack.quantum_bits
    return Quoted(f"{_ESTIMATOR}; core-SVP gives {bits:.1f}")


def _independent_products(cell: Cell) -> Recomputed:
    p = parameters(cell, RingPrimeParameters)
    n = p.dimension
    products, written = (6 * n, "6n") if cell.variant == "decoding-basis" else (4 * n - 4, "4n − 4")
    error = errors.independent_products(p.noise, products)
    method = f"{written} products, taken as independent"
    if cell.quantity == "failure":
        rate = mean_chance(error, rules.ramp(p.q, 1)).times(n)
        return Recomputed(rate.log2, method, within(_RATE_TOLERANCE))
    tail = mean_chance(error, rules.at_least(p.q // 8 + 1))
    return Recomputed(tail.log2, method, within(max(_TAIL_TOLERANCE, cell.last_place / 2)))


def _normal(cell: Cell) -> Recomputed:
    p = parameters(cell, RingPrimeParameters)
    n, sigma = p.dimension, p.lwe.sigma
    deviation = math.sqrt((4 * n - 4) * sigma**4 + sigma**2)
    if cell.quantity == "failure":
        ours = normal_ramp(deviation, p.q) + math.log2(n)
    else:
        ours = normal_tail(deviation, p.q / 8)
    return Recomputed(ours, "the error taken as normal", rounded_either_way)
