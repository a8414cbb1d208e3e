"""Frodo's table of a web server as ratios: each row over P-256's, and NewHope's over Frodo's."""

from dataclasses import dataclass

from harness.model.tls import PAGES, Certificate, Hybrid, Mode
from harness.papers.ratios import Ratio
from harness.papers.tables import Cell, Table

BASELINE = "ecdh-p256"
SCHEMES = ("bcns", "newhope-usenix", "frodo-recommended")
BACKEND = "avx2"
HYBRIDS: tuple[Hybrid, ...] = ("none", "p256")
CERTIFICATES: dict[str, Certificate] = {"tls-ecdsa": "ecdsa-p256", "tls-rsa": "rsa-3072"}
CAVEAT = (
    "The paper measured TLS 1.2 in Apache, on four cores, with clients on other machines. Ours is"
    " TLS 1.3 in nginx, on one core, over loopback. Its loaded server was about 70% busy, and ours"
    " is as busy as the clients can make it. 'by CPU' is the ratio that the rates would have if"
    " nginx's processor time were the only limit."
)

_LOADS: dict[str, tuple[int, Mode] | None] = {
    **{f"throughput_{n.replace(' ', '').lower()}": (size, "loaded") for size, n in PAGES.items()},
    "connection_time_idle": (min(PAGES), "idle"),
    "connection_time_loaded": (min(PAGES), "loaded"),
    "handshake_size": None,
}


@dataclass(frozen=True)
class TlsRatio(Ratio):
    """`implementation` and `base` are the names of cases."""

    certificate: Certificate
    load: tuple[int, Mode] | None
    """The page and mode to measure; None for the handshake's size."""


def tls_ratios(table: Table) -> list[TlsRatio]:
    if (table.paper, table.id) != ("frodo-2016", "table-5"):
        return []
    pairs = [
        pair
        for suffix in ("", f"+{BASELINE}")
        for pair in (
            *((scheme + suffix, BASELINE) for scheme in SCHEMES),
            (f"newhope-usenix{suffix}", f"frodo-recommended{suffix}"),
        )
    ]
    return [
        TlsRatio(
            cell,
            cell.value / base_cell.value,
            cell.quantity,
            _case_name(cell),
            _case_name(base_cell),
            certificate,
            _LOADS[cell.quantity],
        )
        for variant, certificate in CERTIFICATES.items()
        for row, base in pairs
        for cell, base_cell in zip(table.row(row, variant), table.row(base, variant), strict=True)
        if cell.quantity in _LOADS
    ]


def _case_name(cell: Cell) -> str:
    scheme, hybrid, _ = cell.scheme.partition("+")
    return scheme if scheme == BASELINE else f"{scheme}/{BACKEND}{' + p256' if hybrid else ''}"
