"""NewHope's preprint of 2015 and its paper of 2016."""

import math

from harness.analysis.failure.approximations import uncut_gaussian_bound
from harness.analysis.failure.newhope import FACES, proven_bound
from harness.analysis.security import preprint
from harness.analysis.security.renyi import log_divergence
from harness.model.families.newhope import NewHopeParameters
from harness.model.noise import Binomial
from harness.papers.sets import MESSAGE_SIZES, cell_lwe, message_bytes, parameters
from harness.papers.tables import Cell
from harness.papers.verdicts import Recomputed, Slip, at_most, rounded_either_way, rounded_up

RENYI_ORDER = 9
_PROOF_TILT = 0.0055
_PROOF_LIMIT_AND_TAU = {"newhope-2015": (77000, 13.2), "newhope-2016": (102500, 10.1)}
_LOG2_ADVANTAGES = {"dual-eps-2^-128": -128, "dual-eps-1/2": -1}
_BCNS_SIGMA = 3.192


def recompute(cell: Cell) -> Recomputed | None:
    if cell.table == "table-1":
        return _hardness(cell)
    if cell.quantity.startswith("renyi_divergence"):
        return _renyi(cell)
    if cell.quantity in MESSAGE_SIZES:
        return message_bytes(cell)
    if (cell.scheme, cell.quantity) == ("bcns", "failure"):
        return _bcns_bound(cell)
    if cell.quantity in ("failure", "norm"):
        return _proof_step(cell)
    return None


def _hardness(cell: Cell) -> Recomputed:
    lwe = cell_lwe(cell)
    problem = (lwe.n, lwe.q, _BCNS_SIGMA if cell.scheme == "bcns" else lwe.sigma)
    exponents = {"security_quantum": preprint.QUANTUM, "security_plausible": preprint.PLAUSIBLE}

    def figure(slip: bool) -> float:
        if cell.variant == "primal":
            block = preprint.primal_block(*problem, slip=slip)
        else:
            block = preprint.dual_block(*problem, _LOG2_ADVANTAGES[cell.variant], slip=slip)
        return block * exponents.get(cell.quantity, 1)

    slip = Slip("δ computed with π/b in place of πb", figure(slip=True))
    return Recomputed(figure(slip=False), "the preprint's test with m = n", rounded_up, slip)


def _renyi(cell: Cell) -> Recomputed:
    lwe = parameters(cell, NewHopeParameters).lwe
    assert lwe.noise
    logarithm = log_divergence(lwe.noise, lwe.sigma, RENYI_ORDER)
    if cell.quantity == "renyi_divergence":
        return Recomputed(math.exp(logarithm), "from the rounded Gaussian", rounded_either_way)
    return Recomputed(math.exp(lwe.draws * logarithm), "over one exchange", rounded_up)


def _proof_step(cell: Cell) -> Recomputed:
    p = parameters(cell, NewHopeParameters)
    assert isinstance(p.noise, Binomial)
    limit, tau = _PROOF_LIMIT_AND_TAU[cell.paper]
    proof = proven_bound(p.noise, p.n, tilt=_PROOF_TILT, limit=limit, tau=tau)
    steps = {
        "lemma-6-per-sign": proof.log2_long_secret,
        "lemma-6": proof.log2_long_secret + math.log2(FACES),
        "large-product": proof.log2_large_product,
        "corollary-1": proof.norm,
        "": proof.log2_failure,
    }
    method = f"the paper's bound, with t = {_PROOF_TILT}, L = {limit}, τ = {tau}"
    return Recomputed(steps[cell.variant], method, rounded_up)


def _bcns_bound(cell: Cell) -> Recomputed:
    lwe = cell_lwe(cell)
    return Recomputed(
        uncut_gaussian_bound(lwe.sigma, 2 * lwe.n, lwe.q / 8) + math.log2(lwe.n),
        "holds as a bound: ours is Chernoff's for an uncut Gaussian; the sampler's rate is zero",
        at_most,
    )
