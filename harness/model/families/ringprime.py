"""Singh and Chopra's exchange in Z_q[x] / (1 + x + … + x^(m−1)), for a prime m."""

from typing import Annotated

from pydantic import Field, field_validator

from harness.model.cyclotomic import MAX_DIMENSION, CyclotomicParameters
from harness.model.isa import Isa
from harness.model.modular import is_prime
from harness.model.parameters import Whole

# Rader's method needs three primes with roots of unity of order m − 1 or more. These are the
# largest m for which there are three below 2^16, and below the 2^14 of the vector code.
_LARGEST_M_PORTABLE = 4093
_LARGEST_M_VECTOR = 1021


class RingPrimeParameters(CyclotomicParameters):
    caveats = ("Errors cluster in a prime ring, so at high rates fewer exchanges fail.",)

    m: Annotated[Whole, Field(ge=3, le=MAX_DIMENSION)]

    @field_validator("m")
    @classmethod
    def _prime(cls, m: int) -> int:
        if not is_prime(m):
            raise ValueError(f"must be prime, got {m}; for a power of two use family ringpow2")
        return m

    @property
    def index(self) -> int:
        return self.m

    @property
    def dimension(self) -> int:
        return self.m - 1

    def unrunnable(self, isa: Isa) -> str | None:
        largest = _LARGEST_M_VECTOR if isa.vector_bits else _LARGEST_M_PORTABLE
        if self.m > largest:
            return f"the transforms of {isa.name} reach m = {largest}, got {self.m}"
        return super().unrunnable(isa)


PARAMETERS = RingPrimeParameters
