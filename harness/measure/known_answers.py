"""Seeded outputs, and the digests that pin them."""

import hashlib
from collections.abc import Callable, Iterator

from harness.catalog.vectors import Vector
from harness.measure.kem import Kem
from harness.measure.supercop import kem_checksum


def nist_seeds(kem: Kem, count: int) -> list[bytes]:
    kem.seed(bytes(range(48)))
    return [kem.random(48) for _ in range(count)]


def nist_vectors(kem: Kem, count: int) -> Iterator[Vector]:
    """The records of NIST's known-answer procedure, with its standard seeds."""
    for index, seed in enumerate(nist_seeds(kem, count)):
        yield kem.vector(seed, index)


def record_digest(vector: Vector) -> str:
    return hashlib.sha256(vector.as_rsp().encode()).hexdigest()


def nist_digest(kem: Kem) -> str:
    """SHA-256 of the first record, as PQClean's `nistkat-sha256` is."""
    return record_digest(next(nist_vectors(kem, 1)))


def hqc_digest(kem: Kem) -> str:
    """The same record from HQC's own generator: SHAKE256 of the seed and a byte 1."""
    kem.seed(bytes(range(48)) + b"\1", "shake256")
    seed = kem.random(48)
    kem.seed(seed + b"\1", "shake256")
    pk, sk = kem.keypair()
    return record_digest(Vector(0, pk, sk, *kem.encaps(pk), seed))


DIGESTS: dict[str, Callable[[Kem], str]] = {
    "nist-kat": nist_digest,
    "hqc-kat": hqc_digest,
    "checksumsmall": kem_checksum,
}
"""By `KnownAnswer.method`."""
