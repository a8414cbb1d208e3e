"""Frodo (CCS 2016): key exchange from plain LWE, with one bit of hint for each coefficient."""

import math
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from harness.model.isa import Isa
from harness.model.matrix_a import PlainLattice
from harness.model.parameters import Lwe, NoisyParameters, Whole, power_of_two, whole_bytes
from harness.model.scheme import Sizes

SEED_A_BYTES = 16
MAX_RUNNABLE_ENTRIES = 1 << 15
"""In one n × n̄ matrix. An operation keeps a handful of these on the stack."""


class PlainLwe(NoisyParameters, PlainLattice):
    """What Frodo and FrodoKEM share."""

    family: ClassVar[str] = "frodo"
    spare_bits: ClassVar[int]
    """The bits of a coefficient that rounding needs below the key's."""

    n: Annotated[Whole, Field(ge=1, le=16384)]
    q: Annotated[Whole, power_of_two(4, 1 << 32)]
    bits_per_coefficient: Annotated[Whole, Field(ge=1, le=16)] = 1
    coefficients: Annotated[Whole, Field(ge=1, le=1024)] = 64
    """The key comes from this many entries, in row order, of an n̄ × n̄ matrix."""

    @model_validator(mode="after")
    def _leaves_room_for_noise(self) -> Self:
        if self.bits_per_coefficient > self.log_q - self.spare_bits:
            raise ValueError(
                f"bits_per_coefficient must be at most log2(q) - {self.spare_bits}"
                f" = {self.log_q - self.spare_bits}, got {self.bits_per_coefficient}"
            )
        return self

    @property
    def log_q(self) -> int:
        return self.q.bit_length() - 1

    @property
    def nbar(self) -> int:
        """n̄: the secret vectors of each party."""
        return math.isqrt(self.coefficients - 1) + 1

    @property
    def key_bytes(self) -> int:
        return whole_bytes(self.coefficients * self.bits_per_coefficient)

    @property
    def packed_bytes(self) -> int:
        """Of B, or of B′."""
        return whole_bytes(self.n * self.nbar * self.log_q)

    @property
    def secret_bytes(self) -> int:
        """Of S, at 16 bits an entry."""
        return 2 * self.n * self.nbar

    @property
    def lwe(self) -> Lwe:
        draws = 4 * self.n * self.nbar + self.coefficients
        return self.instance(self.n, self.q, self.n + self.nbar, draws)

    def unrunnable(self, isa: Isa) -> str | None:
        if self.log_q > 16:
            return "the code computes in 16 bits, so q must be at most 2^16"
        if self.bits_per_coefficient > 8:
            return "the code holds a key symbol in a byte: bits_per_coefficient must be at most 8"
        if self.n * self.nbar > MAX_RUNNABLE_ENTRIES:
            return (
                "the code keeps its matrices on the stack, so n must be at most"
                f" {MAX_RUNNABLE_ENTRIES // self.nbar} with {self.coefficients} coefficients"
            )
        if isa.vector_bits and (self.n % 16 or self.coefficients != 64):
            return f"{isa.name} needs n to be a multiple of 16, and 64 coefficients; use ref"
        return None


class Frodo(PlainLwe):
    spare_bits = 2

    @property
    def sizes(self) -> Sizes:
        return Sizes(
            pk_bytes=SEED_A_BYTES + self.packed_bytes,
            sk_bytes=self.secret_bytes,
            ct_bytes=self.packed_bytes + whole_bytes(self.coefficients),
            ss_bytes=self.key_bytes,
        )


PARAMETERS = Frodo
