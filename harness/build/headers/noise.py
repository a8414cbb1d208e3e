"""The macros and table of common/noise.h."""

from itertools import accumulate

from harness.build.cheader import Array, Header
from harness.build.headers.gaussian import gaussian_header
from harness.model.isa import Isa
from harness.model.noise import Binomial, Gaussian, Noise, Table


def noise_header(law: Noise, isa: Isa) -> Header:
    """For a Gaussian law this includes all that common/gaussian.h needs."""
    if isinstance(law, Gaussian):
        method = gaussian_header(law, isa)
    elif isinstance(law, Binomial):
        method = Header({"NOISE_SAMPLE_BYTES": 4 * -(-2 * law.k // 32)})
    else:
        method = _inversion(law if isinstance(law, Table) else Table((1,) * (law.bound + 1)))
    macros = {
        "NOISE_BOUND": law.bound,
        "NOISE_IS_GAUSSIAN": isinstance(law, Gaussian),
        "NOISE_IS_BINOMIAL": isinstance(law, Binomial),
    }
    return Header(macros) | method


def _inversion(law: Table) -> Header:
    """Words of 16 bits where they are exact, else of 64. One bit of each is the sign."""
    sums = list(accumulate([law.weights[0], *(2 * weight for weight in law.weights[1:-1])]))
    bits = 16 if all((partial << 15) % law.total == 0 for partial in sums) else 64
    thresholds = [(partial << (bits - 1)) // law.total for partial in sums]
    comment = f"floor(2^{bits - 1} Pr(|x| <= i))"
    return Header(
        {"NOISE_SAMPLE_BYTES": bits // 8},
        (Array(f"uint{bits}_t", "noise_thresholds", thresholds, comment),),
    )
