"""The LWE problem that one exchange poses: all that the security estimate knows of a scheme."""

from dataclasses import dataclass

from harness.model.noise import Noise


@dataclass(frozen=True)
class Lwe:
    n: int
    q: int
    sigma: float
    """The error's standard deviation."""
    max_samples: int
    secret_ratio: float = 1.0
    """ω: the error's deviation over the secret's."""
    noise: Noise | None = None
    """The law that stands for a Gaussian. None where errors come from rounding, or two laws."""
    draws: int = 0
    """From that law, in one exchange."""
