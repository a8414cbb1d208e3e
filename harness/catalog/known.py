"""Cited facts about other people's schemes: ML-KEM's sets, and the statuses in known.toml."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from harness.catalog.sets import read_set
from harness.model.scheme import Claims, Scheme, Sizes, Standing

_FAILURE_SOURCE = "failure: FIPS 203, Table 1"
_ML_KEM_SETS = [
    (
        {"id": "ml-kem-512", "k": 2, "eta1": 3},
        1,
        Claims(f"{_FAILURE_SOURCE}; core-SVP: Kyber specification 3.01", 118, None, -138.8),
    ),
    (
        {"id": "ml-kem-768", "k": 3},
        3,
        Claims(f"{_FAILURE_SOURCE}; core-SVP: Kyber's designers, b = 625", 182.8, 165.8, -164.8),
    ),
    (
        {"id": "ml-kem-1024", "k": 4, "du": 11, "dv": 5},
        5,
        Claims(_FAILURE_SOURCE, None, None, -174.8),
    ),
]


@dataclass(frozen=True)
class Known:
    scheme: Scheme
    messages: tuple[int, ...] | None = None
    """The bytes of its public key and ciphertext, where we have them."""

    def fits(self, sizes: Sizes | None) -> bool:
        return not (sizes and self.messages) or self.messages == (sizes.pk_bytes, sizes.ct_bytes)


@cache
def _document() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def usual_id(name: str) -> str:
    """Our name for what SUPERCOP or PQClean calls `name`, if we have another."""
    return str(_document()["aliases"].get(name, name))


@cache
def known_schemes() -> dict[str, Known]:
    return {
        name: Known(
            Scheme(
                id=name,
                family=group["family"],
                notion=group["notion"],
                standing=Standing(group["status"], facts.get("category"), group["source"]),
            ),
            tuple(facts["messages"]) if "messages" in facts else None,
        )
        for group in _document()["group"]
        for name, facts in group["sets"].items()
    }


def mlkem_schemes() -> list[Scheme]:
    """For analysis, and so that other people's code can take their names."""
    return [
        replace(
            read_set({"family": "mlkem", **table}, "ML-KEM")[0],
            claims=claims,
            standing=Standing("standardised", category, "FIPS 203"),
        )
        for table, category, claims in _ML_KEM_SETS
    ]
