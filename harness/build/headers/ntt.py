"""The macros and tables of common/ntt.h."""

from itertools import accumulate, repeat

from harness.build.cheader import Array, Header
from harness.model.modular import root_of_unity


def centred(x: int, modulus: int) -> int:
    return (x + modulus // 2) % modulus - modulus // 2


def reversed_indices(count: int) -> list[int]:
    return [int(f"{i:0{count.bit_length() - 1}b}"[::-1], 2) for i in range(count)]


def least_root(n: int, q: int) -> int:
    """The least element of order 2n, for n a power of two and a prime q = 1 mod 2n."""
    return min(_powers(root_of_unity(2 * n, q), 2 * n, q)[1::2])


def ntt_header(n: int, q: int) -> Header:
    """Requires n a power of two from 2 to 2^16, and a prime q = 1 mod 2n below 2^29."""
    bits = 16 if 9 * q <= 4 << 15 else 32  # the transform's values stay below 9q/4
    psi = _powers(least_root(n, q), 2 * n, q)
    log_n, n_inverse = n.bit_length() - 1, pow(n, -1, q)
    places = [(1 << stage, i) for stage in range(log_n) for i in range(1 << stage)]

    def table(name: str, values: list[int], comment: str) -> Array:
        scaled = [centred(value << bits, q) for value in values]
        return Array(f"int{bits}_t", name, scaled, f"{comment}, times 2^{bits} mod q")

    entry = "entry m + i, for i < m = 2^s"
    forward = [0, *(psi[(2 * i + 1) * n // (2 * m)] for m, i in places)]
    inverse = [0, *(psi[-i * n // m] for m, i in places)]
    macros = {
        "NTT_N": n,
        "NTT_LOG_N": log_n,
        "NTT_Q": q,
        "NTT_WORD_BITS": bits,
        "NTT_Q_INVERSE": centred(pow(q, -1, 1 << bits), 1 << bits),
        "NTT_R": centred(1 << bits, q),
        "NTT_R_SQUARED": centred(1 << 2 * bits, q),
    }
    arrays = [
        table("ntt_forward_twiddles", forward, f"{entry}: psi^((2i + 1) n / 2m)"),
        table("ntt_inverse_twiddles", inverse, f"{entry}: psi^(-i n / m)"),
        table("ntt_inverse_scale", [psi[-j] * n_inverse for j in range(n)], "psi^-j / n"),
        Array("uint16_t", "ntt_reversed", reversed_indices(n), "i with its lg n bits reversed"),
    ]
    return Header(macros, arrays)


def _powers(x: int, count: int, q: int) -> list[int]:
    return list(accumulate(repeat(x, count - 1), lambda a, b: a * b % q, initial=1))
