"""How our scheduler and workers depart from Dask's defaults, and the key that they share."""

import os
import socket
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from ssl import TLSVersion
from typing import Any, Self

from distributed import Security

from harness.lab.ssh import LOOPBACK

LISTENING: dict[str, Any] = {
    "host": LOOPBACK,  # without one, Dask looks up the route to a public server
    "protocol": "tls",
    "dashboard": False,
    "dashboard_address": f"{LOOPBACK}:0",  # Dask opens this even so; we close it at once
}

CONFIGURATION = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # By default an idle worker wakes a hundred times a second, beside the code being timed.
    "distributed.worker.profile.enabled": False,
    "distributed.worker.memory.monitor-interval": "30s",
    "distributed.admin.tick.interval": "5s",
    "distributed.admin.tick.cycle": "30s",
    "distributed.admin.tick.limit": "1h",
    "distributed.admin.system-monitor.interval": "30s",
    "distributed.admin.system-monitor.gil.enabled": False,
}
VALID_DAYS = 30
CLOCK_SKEW = timedelta(days=1)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


@dataclass(frozen=True, repr=False)
class Credentials:
    """A key and certificate that live for one command. Only their holders can join its cluster."""

    certificate: str
    key: str

    @classmethod
    def fresh(cls) -> Self:
        """Dask's own temporary certificate lasts a year, and fails on a clock that is behind."""
        from cryptography import x509
        from cryptography.hazmat.primitives import hashes
        from cryptography.hazmat.primitives.asymmetric import ec
        from cryptography.hazmat.primitives.serialization import (
            Encoding,
            NoEncryption,
            PrivateFormat,
        )

        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "lattice-harness")])
        certificate = (
            x509.CertificateBuilder()
            .subject_name(name)
            .issuer_name(name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - CLOCK_SKEW)
            .not_valid_after(now + timedelta(days=VALID_DAYS))
            .sign(key, hashes.SHA256())
        )
        return cls(
            certificate.public_bytes(Encoding.PEM).decode(),
            key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
        )

    def security(self, folder: Path) -> Security:
        """Writes both into the folder, for this user alone. Dask learns only their names."""
        certificate, key = str(folder / "certificate.pem"), str(folder / "key.pem")
        for path, text in ((certificate, self.certificate), (key, self.key)):
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                file.write(text)
        roles = ("client", "scheduler", "worker")
        return Security(
            require_encryption=True,
            tls_min_version=TLSVersion.TLSv1_3,
            tls_ca_file=certificate,
            **{f"tls_{role}_cert": certificate for role in roles},
            **{f"tls_{role}_key": key for role in roles},
        )
