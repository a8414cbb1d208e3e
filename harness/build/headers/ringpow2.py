"""params.h for a power-of-two ring: the tables of schemes/ringprime/ringpow2.c."""

from harness.build.cheader import Array, Header
from harness.build.headers.ringprime_exchange import exchange_header, omega_and_a
from harness.build.headers.ringprime_ntt import R, Tree, moduli_tables, pair_size
from harness.model.families.ringpow2 import RingPow2Parameters
from harness.model.isa import Isa


def header(parameters: RingPow2Parameters, isa: Isa) -> Header:
    n, q = parameters.n, parameters.q
    omega, _ = omega_and_a(parameters)
    tree = Tree.of_powers(q, n, omega, pow(omega, -2, q))
    forward, backward = (
        each.vector_table(n // 2, n, pair_size(isa), signed=False)
        if isa.vector_bits
        else each.portable_table()
        for each in (tree, tree.inverted())
    )
    macros = {
        "NTT_SIZE": n,
        "NTT_POINTS": n,
        "NTT_LARGEST_PRIME": q,
        "NTT_TABLE_LENGTH": len(forward),
        "RING_N_INVERSE": pow(n, -1, q) * R % q,
    }
    arrays = [
        *moduli_tables([q]),
        Array("uint16_t", "ntt_twiddles", forward, "For the points omega^(1 - 2 rev(i))."),
        Array("uint16_t", "ntt_inverse_twiddles", backward, "For the inverses of those points."),
    ]
    return exchange_header(parameters, isa, Header(macros, arrays))
