"""Examines a `crypto_encrypt` primitive through the probe in schemes/adapters/nist_encrypt.c."""

from harness.catalog.vectors import Vector
from harness.measure import supercop
from harness.measure.kem import Kem
from harness.measure.known_answers import nist_seeds
from harness.measure.runner import PluginError

KEY_BYTES = 32
_MAX_MESSAGE_BYTES = 128
_HEAD_BYTES = 8


class Probe:
    def __init__(self, kem: Kem) -> None:
        self._kem = kem
        self._frame_bytes = kem.descriptor.sizes.ct_bytes

    def first_vector(self) -> Vector:
        """NIST's first record, as key transport makes it."""
        [seed] = nist_seeds(self._kem, 1)
        self._kem.seed(seed)
        pk, sk = self._keypair()
        key = self._kem.random(KEY_BYTES)
        return Vector(0, pk, sk, self._encrypt(key, pk), key, seed)

    def checksum(self) -> str:
        """What the primitive's `checksumsmall` should hold."""
        supercop.start_inputs(self._kem)
        messages = [
            self._kem.random(supercop.next_number(self._kem) % (_MAX_MESSAGE_BYTES + 1))
            for _ in range(supercop.LOOPS["checksumsmall"])
        ]
        supercop.start_randomness(self._kem)
        transcript = []
        for message in messages:
            pk, sk = self._keypair()
            ct = self._encrypt(message, pk)
            opened = self._kem.decaps(self._framed(ct), sk)
            transcript += [pk, sk, ct, self._unframed(opened) if opened else b""]
        return supercop.checksum_of(self._kem, transcript)

    def _keypair(self) -> tuple[bytes, bytes]:
        pk, sk = self._kem.keypair()
        return pk[: -self._frame_bytes], sk

    def _encrypt(self, message: bytes, pk: bytes) -> bytes:
        return self._unframed(self._kem.encaps(pk + self._framed(message))[0])

    def _framed(self, string: bytes) -> bytes:
        return (len(string).to_bytes(_HEAD_BYTES, "little") + string).ljust(
            self._frame_bytes, b"\0"
        )

    def _unframed(self, frame: bytes) -> bytes:
        length = int.from_bytes(frame[:_HEAD_BYTES], "little")
        if length > len(frame) - _HEAD_BYTES:
            raise PluginError(f"it reports an output of {length} bytes, more than api.h allows")
        return frame[_HEAD_BYTES : _HEAD_BYTES + length]
