"""TLS runs. Columns are named as in the records of `harness tls`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness.model.tls import Case, Spread, TlsRun
from harness.store.postgres.topic import Document, Row, Tables, Topic
from harness.store.tls import TLS_RUNS, read_tls_runs

_VERSION_1 = """
CREATE TABLE tls_runs (
    document bigint PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    machine text NOT NULL,
    run text NOT NULL,
    started timestamptz NOT NULL CHECK (isfinite(started)),
    partial boolean NOT NULL,
    openssl text NOT NULL,
    nginx text,
    clients integer,
    client_cores integer,
    cpu text,
    quiet_share float8
);

CREATE TABLE tls_cases (
    document bigint REFERENCES tls_runs ON DELETE CASCADE,
    "group" text,
    certificate text,
    name text NOT NULL,
    scheme text NOT NULL,
    backend text NOT NULL,
    hybrid text NOT NULL,
    baseline boolean NOT NULL,
    family text NOT NULL,
    standing text NOT NULL,
    custom boolean NOT NULL,
    claims_constant_time boolean,
    compiler text,
    cflags text,
    status text NOT NULL,
    reason text,
    server_reason text,
    negotiated_group text,
    hello_bytes bigint,
    server_bytes bigint,
    finished_bytes bigint,
    client_us float8, client_us_low float8, client_us_high float8,
    server_us float8, server_us_low float8, server_us_high float8,
    total_us float8, total_us_low float8, total_us_high float8,
    PRIMARY KEY (document, "group", certificate)
);

CREATE TABLE tls_loads (
    document bigint,
    "group" text,
    certificate text,
    page_bytes bigint,
    mode text,
    samples bigint NOT NULL,
    handshakes_per_second float8 NOT NULL,
    handshakes_per_second_low float8, handshakes_per_second_high float8,
    latency_p50_us float8 NOT NULL, latency_p50_us_low float8, latency_p50_us_high float8,
    latency_p75_us float8, latency_p90_us float8, latency_p99_us float8,
    server_cpu_us float8 NOT NULL, server_cpu_us_low float8, server_cpu_us_high float8,
    server_busy float8 NOT NULL,
    client_busy float8 NOT NULL,
    bottleneck text,
    PRIMARY KEY (document, "group", certificate, page_bytes, mode),
    FOREIGN KEY (document, "group", certificate) REFERENCES tls_cases ON DELETE CASCADE
);

-- As `harness table --tls` chooses: a later failure hides an earlier figure, a later skip does not.
CREATE VIEW tls_latest AS
SELECT DISTINCT ON (machine, openssl, certificate, name) *
FROM tls_runs JOIN tls_cases USING (document)
ORDER BY machine, openssl, certificate, name, status = 'skipped', started DESC, run DESC;
"""


def _read(results: Path, on_unreadable: Callable[[str], None]) -> Iterator[Document]:
    for run in read_tls_runs(results, on_unreadable):
        yield Document(run.machine, run.id, partial(_text, run), partial(_tables, run))


def _text(run: TlsRun) -> str:
    return TLS_RUNS.encode(run).decode()


def _tables(run: TlsRun) -> Tables:
    server = run.server
    row = {
        "machine": run.machine,
        "run": run.id,
        "started": run.started,
        "partial": run.partial,
        "openssl": run.openssl,
        "nginx": server and server.nginx,
        "clients": server and server.clients,
        "client_cores": server and len(server.client_cores),
        "cpu": run.environment.cpu,
        "quiet_share": run.quiet_share,
    }
    return {
        "tls_runs": [row],
        "tls_cases": [_case(run, case) for case in run.cases],
        "tls_loads": [found for case in run.cases for found in _loads(case)],
    }


def _with_ends(name: str, found: Spread | None, divisor: int = 1000) -> Row:
    values = (found.median, found.ci_low, found.ci_high) if found else (None, None, None)
    names = (name, f"{name}_low", f"{name}_high")
    return {key: value and value / divisor for key, value in zip(names, values, strict=True)}


def _case(run: TlsRun, case: Case) -> Row:
    scheme, handshake = next(s for s in run.schemes if s.id == case.scheme), case.handshake
    same = ("group", "certificate", "name", "scheme", "backend", "hybrid", "compiler", "cflags")
    return {
        **{name: getattr(case, name) for name in (*same, "status")},
        "baseline": case.is_baseline,
        "family": scheme.family,
        "standing": scheme.standing.status,
        "custom": scheme.custom,
        "claims_constant_time": case.constant_time,
        "reason": case.problem and case.problem.reason,
        "server_reason": case.server_problem and case.server_problem.reason,
        "negotiated_group": handshake and handshake.negotiated_group,
        "hello_bytes": handshake and handshake.flights.hello_bytes,
        "server_bytes": handshake and handshake.flights.reply_bytes,
        "finished_bytes": handshake and handshake.flights.finished_bytes,
        **_with_ends("client_us", handshake.client_ns if handshake else None),
        **_with_ends("server_us", handshake.server_ns if handshake else None),
        **_with_ends("total_us", handshake.total_ns if handshake else None),
    }


def _loads(case: Case) -> Iterator[Row]:
    same = ("page_bytes", "mode", "server_busy", "client_busy", "bottleneck")
    for load in case.loads:
        percentiles = {75: load.p75_ns, 90: load.p90_ns, 99: load.p99_ns}
        yield {
            "group": case.group,
            "certificate": case.certificate,
            **{name: getattr(load, name) for name in same},
            "samples": load.connections,
            **_with_ends("handshakes_per_second", load.per_second, 1),
            **_with_ends("latency_p50_us", load.latency_ns),
            **{f"latency_p{n}_us": ns and ns / 1000 for n, ns in percentiles.items()},
            **_with_ends("server_cpu_us", load.server_cpu_ns),
        }


TOPIC = Topic("tls", (_VERSION_1,), _read)
