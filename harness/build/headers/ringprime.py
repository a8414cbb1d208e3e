"""params.h for a prime ring: the tables of Rader's method in schemes/ringprime/ringprime.c."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import count, islice
from math import prod

from harness.build.cheader import Array, Header
from harness.build.headers.ntt import centred
from harness.build.headers.ringprime_exchange import exchange_header, omega_and_a
from harness.build.headers.ringprime_ntt import R, Tree, in_vector_order, moduli_tables, pair_size
from harness.model.families.ringprime import RingPrimeParameters
from harness.model.isa import Isa
from harness.model.modular import is_prime, root_of_unity

_MOST_PRIMES = 3
# Transforms of up to 1024 points all use 12289, 13313 and 15361, which are below 2^14.
_FIRST_PRIME = 12289
_LEAST_STEP = 1024


def header(parameters: RingPrimeParameters, isa: Isa) -> Header:
    m, q = parameters.m, parameters.q
    half = (m - 1) // 2
    generator = root_of_unity(m - 1, m)
    powers = [pow(generator, s, m) for s in range(m - 2)]
    omega, _ = omega_and_a(parameters)
    kernels = tuple(
        tuple(
            centred((pow(omega, k, q) + sign * pow(omega, m - k, q)) * (q + 1) // 2, q)
            for k in powers
        )
        for sign in (1, -1)
    )
    size = max(1 << (m - 2).bit_length(), pair_size(isa) * (2 if isa.vector_bits else 1))
    candidates = count(_FIRST_PRIME, max(size, _LEAST_STEP))
    primes = list(islice(filter(is_prime, candidates), _MOST_PRIMES))

    # Each row of a Hankel matrix holds the same entries up to their signs.
    row_weight = max(sum(map(abs, kernel[:half])) for kernel in kernels)
    forward = _offsets(2 * parameters.noise.bound * row_weight, q, primes)
    inverse = _offsets(q // 2 * row_weight, q, primes)
    primes = primes[: max(len(forward), len(inverse))]
    products = _product_tables(kernels, size, tuple(primes), isa)

    macros = {
        **products.macros,
        "RADER_FORWARD_PRIMES": len(forward),
        "RADER_INVERSE_PRIMES": len(inverse),
        "RING_M_INVERSE": pow(m, -1, q) * R % q,
    }
    ratios = [pow(p, -1, later) * R % later for i, later in enumerate(primes) for p in primes[:i]]
    radices = [prod(primes[:i]) * R % q for i in range(len(primes))]
    arrays = [
        *products.arrays,
        *_order_tables(powers[:half], m, isa),
        Array("uint16_t", "crt_forward_offsets", forward, "A multiple of q, modulo each prime."),
        Array("uint16_t", "crt_inverse_offsets", inverse, "A multiple of q, modulo each prime."),
        Array("uint16_t", "crt_ratios", ratios or [0], "R / p_j mod p_i, by i and then j < i."),
        Array("uint16_t", "crt_radices", radices, "R p_0 ... p_(i-1) mod q"),
    ]
    return exchange_header(parameters, isa, Header(macros, arrays))


def _order_tables(powers: Sequence[int], m: int, isa: Isa) -> list[Array]:
    """The permutations of rader_order.c, padded with zeros to whole vectors."""
    lanes = pair_size(isa) // 2

    def table(name: str, values: Sequence[int], comment: str) -> Array:
        return Array("uint16_t", name, [*values, *[0] * (-len(values) % lanes)], comment)

    tables = [table("rader_powers", powers, "g^i mod m, for a generator g")]
    if "avx512bw" in isa.cpu_features:  # it permutes words across whole vectors
        places = [0] * (m - 1)
        for i, power in enumerate(powers):
            places[power - 1] = i + i // lanes * lanes
            places[m - power - 1] = places[power - 1] + lanes
        comment = "Where x_1 ... x_n are, if the vectors of the two rows alternate."
        tables.append(table("rader_places", places, comment))
    return tables


def _offsets(bound: int, q: int, primes: Sequence[int]) -> list[int]:
    """A multiple of q that makes sums within ±bound positive, in the fewest primes that suffice."""
    offset = -(-bound // q) * q
    needed = next(i for i in range(1, len(primes) + 1) if offset + bound < prod(primes[:i]))
    return [offset % prime for prime in primes[:needed]]


@cache
def _product_tables(
    kernels: tuple[tuple[int, ...], ...], size: int, primes: tuple[int, ...], isa: Isa
) -> Header:
    pair = pair_size(isa)
    used = -(-len(kernels[0]) // pair) * pair if isa.vector_bits else size
    twiddles: list[int] = []
    spectra: list[int] = []
    for prime in primes:
        tree = Tree.of_powers(prime, size, 1, root_of_unity(size, prime))
        weights = [w * R % prime for kernel in kernels for w in _spectrum(kernel, tree, used)]
        if not isa.vector_bits:
            twiddles += tree.portable_table()
            spectra += weights
        else:
            twiddles += tree.vector_table(size // 4, used, pair, signed=True)
            spectra += [centred(w, prime) % R for w in in_vector_order(weights, pair)]
    macros = {
        "NTT_SIZE": size,
        "NTT_POINTS": used,
        "NTT_LARGEST_PRIME": primes[-1],
        "NTT_TABLE_LENGTH": len(twiddles) // len(primes),
    }
    arrays = [
        *moduli_tables(primes),
        Array("uint16_t", "ntt_twiddles", twiddles, "For the roots of x^NTT_SIZE - 1, by prime."),
        Array("uint16_t", "hankel_spectra", spectra, "R D_t, by prime and then by part."),
    ]
    return Header(macros, arrays)


def _spectrum(kernel: Sequence[int], tree: Tree, used: int) -> list[int]:
    """Weights D on the first `used` points z with Σ D_t z_t^s = kernel[s].

    Such sums obey the recurrence of the polynomial that vanishes on those points. Extended by
    it, the kernel has an inverse transform that is zero on all the other points.
    """
    prime, size = tree.prime, len(tree.points)
    vanishing, start = Counter({0: 1}), 0
    for block in (size, *tree.halves):
        if used & block:
            constant = pow(tree.points[start], block, prime)
            shifted = Counter({degree + block: c for degree, c in vanishing.items()})
            shifted.subtract({degree: c * constant for degree, c in vanishing.items()})
            vanishing, start = shifted, start + block
    del vanishing[used]
    sums = [*kernel, *[0] * (used - len(kernel))]
    for s in range(size - used):
        sums.append(-sum(c * sums[s + degree] for degree, c in vanishing.items()) % prime)
    scale = pow(size, -1, prime)
    return [value * scale % prime for value in tree.inverted().evaluate(sums)[:used]]
