"""The macros and tables of schemes/round5-agen/vector/correlation.c, and the sets that use it."""

from harness.build.cheader import Array, Header
from harness.build.headers.ntt import centred, reversed_indices
from harness.model.families.round5 import Round5
from harness.model.isa import Isa
from harness.model.modular import root_of_unity

PRIMES = (4481, 6529)
"""Both are 1 mod 128, and so small that seven layers of butterflies need no reduction."""

MAX_LENGTH = 128 * 16
"""Those seven layers, on the narrowest vectors that have the kernel."""

MAX_SUM = 12_000_000
"""The magnitude up to which the kernel recovers a sum from its two residues."""

_COST_IN_WORDS = {256: 128, 512: 180}
"""For each word of the master, a correlation costs what this many entries of a dense A do.
By the vectors' width; other widths have no such kernel."""


def correlates(parameters: Round5, isa: Isa) -> bool:
    """Whether the products with A are exact as correlations, and faster."""
    return (
        isa.vector_bits in _COST_IN_WORDS
        and parameters.method == 2
        and parameters.master_length <= MAX_LENGTH
        and parameters.h * parameters.q // 2 <= MAX_SUM
        and _COST_IN_WORDS[isa.vector_bits] * parameters.master_length <= parameters.d**2
    )


def correlation_header(parameters: Round5, isa: Isa) -> Header:
    """The kernel's tables. A back end that has it compiles it for every set, used or not."""
    used = correlates(parameters, isa)
    if isa.vector_bits not in _COST_IN_WORDS:
        return Header({"R5_CORRELATES": used})
    blocks = (parameters.master_length if used else MAX_LENGTH) // isa.lanes
    first, second = PRIMES
    twiddles = [
        _montgomery(pow(root_of_unity(blocks, p), exponent, p), p)
        for p in PRIMES
        for exponent in reversed_indices(blocks // 2)
    ]
    inverses = [centred(pow(p, -1, 1 << 16), 1 << 16) for p in PRIMES]
    reciprocals = [round(2**15 / p) for p in PRIMES]
    scales = [_montgomery(pow(blocks, -1, p) << 16, p) for p in PRIMES]
    order = "for each p, R5_BLOCKS / 2 powers of w in bit-reversed order, times 2^16 mod p"
    macros = {
        "R5_CORRELATES": used,
        "R5_BLOCKS": blocks,
        "R5_FIRST_PRIME_INVERSE": _montgomery(pow(first, -1, second), second),
    }
    arrays = [
        Array("int16_t", "r5_primes", PRIMES, "p"),
        Array("int16_t", "r5_prime_inverses", inverses, "1 / p mod 2^16"),
        Array("int16_t", "r5_prime_reciprocals", reciprocals, "2^15 / p, rounded"),
        Array("int16_t", "r5_master_scales", scales, "2^32 / R5_BLOCKS mod p"),
        Array("int16_t", "r5_twiddles", twiddles, order),
        Array("uint8_t", "r5_reversed", reversed_indices(blocks), "i with its bits reversed"),
    ]
    return Header(macros, arrays)


def _montgomery(x: int, p: int) -> int:
    return centred(x << 16, p)
