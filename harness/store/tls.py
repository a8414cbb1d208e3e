"""TLS runs: one immutable file for each, beside the runs."""

from pathlib import Path

from harness.model.tls import FORMAT, TlsRun
from harness.store.files import RUNS
from harness.store.kind import Kind

TLS_RUNS = Kind(
    TlsRun,
    ".tls",
    FORMAT,
    limit_bytes=256 << 20,
    line_by_line=("schemes", "cases"),
    omitted_if_null=("cycles_basis", "client_cycles", "server_cycles", "total_cycles", "core_kind"),
)
save_tls_run, read_tls_runs = TLS_RUNS.save, TLS_RUNS.read_all


def holds_only_tls(results: Path) -> bool:
    return bool(TLS_RUNS.paths(results)) and not RUNS.paths(results)
