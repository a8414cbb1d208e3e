"""Test vectors, and their text in NIST's .rsp form."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from harness.model.errors import InputError
from harness.system.files import read_text

LIMIT_BYTES = 512 << 20
"""NIST's hundred vectors for the largest Classic McEliece take 275 MB."""
_REQUIRED = ("pk", "sk", "ct", "ss")
_SEED_BYTES = 48


@dataclass(frozen=True)
class Vector:
    count: int
    pk: bytes
    sk: bytes
    ct: bytes
    ss: bytes
    seed: bytes | None = None
    """For NIST's generator; with it, the other four must come out byte for byte."""

    def as_rsp(self) -> str:
        fields = {"seed": self.seed, "pk": self.pk, "sk": self.sk, "ct": self.ct, "ss": self.ss}
        lines = [f"{name} = {data.hex().upper()}\n" for name, data in fields.items() if data]
        return f"count = {self.count}\n" + "".join(lines)


@dataclass(frozen=True)
class VectorFile:
    name: str
    vectors: tuple[Vector, ...]


def vector_files(path: Path, schemes: Collection[str]) -> dict[str, VectorFile]:
    """The vectors for each scheme: from one file, or from a folder of `<scheme>.rsp`.

    One file serves the selected scheme that it is named for, or else every selected scheme.
    """
    if path.is_dir():
        found = {p.stem.lower(): p for p in path.iterdir() if p.suffix.lower() == ".rsp"}
        if found.keys().isdisjoint(schemes):
            raise InputError(f"{path}: holds no <scheme>.rsp for any selected scheme")
        return {name: read_vectors(found[name]) for name in schemes if name in found}
    named = path.stem.lower()
    return dict.fromkeys([named] if named in schemes else schemes, read_vectors(path))


def read_vectors(path: Path) -> VectorFile:
    return VectorFile(path.name, parse_vectors(read_text(path, limit_bytes=LIMIT_BYTES), str(path)))


def parse_vectors(text: str, place: str) -> tuple[Vector, ...]:
    records: list[tuple[int, int, dict[str, bytes]]] = []
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.partition("#")[0].strip().lstrip("\ufeff")
        if not line or line.startswith("["):
            continue
        name, equals, value = (part.strip() for part in line.partition("="))
        name, here = name.lower(), f"{place}: line {number}"
        if not equals or name not in ("count", "seed", *_REQUIRED):
            raise InputError(
                f"{here}: expected count, seed, pk, sk, ct or ss = …, got {line[:30]!r}"
            )
        if name == "count":
            if not re.fullmatch(r"[0-9]{1,9}", value):
                raise InputError(f"{here}: count must be a whole number, got {value[:30]!r}")
            records.append((number, int(value), {}))
        elif not records or name in records[-1][2]:
            raise InputError(f"{here}: {name} starts a new vector; put a line count = N before it")
        else:
            records[-1][2][name] = _hexadecimal(value, f"{here}: {name}")
    if not records:
        raise InputError(f"{place}: holds no vectors")
    return tuple(_vector(count, fields, f"{place}: line {line}") for line, count, fields in records)


def _hexadecimal(value: str, place: str) -> bytes:
    try:
        return bytes.fromhex(value.removeprefix("0x"))
    except ValueError:
        raise InputError(
            f"{place} is not whole bytes of hexadecimal; is the file cut short?"
        ) from None


def _vector(count: int, fields: dict[str, bytes], place: str) -> Vector:
    if missing := [name for name in _REQUIRED if not fields.get(name)]:
        raise InputError(f"{place}: the vector with count = {count} lacks {', '.join(missing)}")
    seed = fields.get("seed")
    if seed is not None and len(seed) != _SEED_BYTES:
        raise InputError(
            f"{place}: the seed of count = {count} has {len(seed)} bytes, not {_SEED_BYTES}"
        )
    return Vector(count, fields["pk"], fields["sk"], fields["ct"], fields["ss"], seed)
