"""TLS runs. Each quantity of their records is a column, in the table of what it belongs to."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace

from harness.analysis.link import Link
from harness.model.tls import TlsRun
from harness.results.flags import code_flags
from harness.results.groups import NEVER_UNDISTURBED
from harness.results.quantities import Quantity, Record
from harness.results.tls import (
    TLS_QUANTITIES,
    TlsGroup,
    latest_tls_results,
    tls_groups,
    tls_records,
    tls_results,
)
from harness.store.postgres.database import Database
from harness.store.postgres.topic import Row, Tables, Topic, picked
from harness.store.tls import TLS_RUNS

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

# `tls_latest` becomes a join of these rows with their runs and cases; see `TOPIC.views`.
_VERSION_2 = """
CREATE TABLE tls_latest_cases (
    document bigint,
    "group" text,
    certificate text,
    warnings text,
    ranking text NOT NULL,
    ranking_unit text NOT NULL,
    ranking_warnings text,
    client_time float8, server_time float8, time float8, time_low float8, time_high float8,
    note text,
    PRIMARY KEY (document, "group", certificate),
    FOREIGN KEY (document, "group", certificate) REFERENCES tls_cases ON DELETE CASCADE
);
"""

# How the names begin that only one table has. Any other quantity of a mode is in both.
_OF_CASES = (
    *("negotiated_group", "status", "reason", "client_us", "server_us", "total_us"),
    *("cycles", "client_cycles", "server_cycles"),
)
_OF_LOADS = (
    *("mode", "page_bytes", "samples", "handshakes_per_second", "latency_", "server_cpu_us"),
    *("server_busy", "client_busy", "bottleneck"),
)


def _columns() -> dict[str, list[Quantity]]:
    others = [q for q in TLS_QUANTITIES if q.scope != "run" and q.name not in ("nginx", "clients")]
    return {
        "tls_runs": [q for q in TLS_QUANTITIES if q.scope == "run"],
        "tls_cases": [q for q in others if not q.name.startswith(_OF_LOADS)],
        "tls_loads": [
            q for q in others if q.scope == "operation" and not q.name.startswith(_OF_CASES)
        ],
    }


def _values(quantities: Sequence[Quantity], record: Record) -> Row:
    return {quantity.name: record[quantity.name] for quantity in quantities}


def _tables(run: TlsRun) -> Tables:
    columns, server = _columns(), run.server
    cases: list[Row] = []
    loads: list[Row] = []
    for result in tls_results(run):
        case, (in_process, *served) = result.case, tls_records(result, Link())
        own = {
            "name": case.name,
            "server_reason": case.server_problem and case.server_problem.reason,
            **picked(case.handshake and case.handshake.flights, "hello_bytes", "finished_bytes"),
        }
        cases.append({**own, **_values(columns["tls_cases"], in_process)})
        loads += [
            {**picked(case, "group", "certificate"), **_values(columns["tls_loads"], record)}
            for record in served
            if record["status"] == "ok"
        ]
    row = {
        "client_cores": server and len(server.client_cores),
        **picked(server, "nginx", "clients"),
        **{q.name: q.read(SimpleNamespace(run=run)) for q in columns["tls_runs"]},
    }
    return {"tls_runs": [row], "tls_cases": cases, "tls_loads": loads}


def _decide(database: Database, machine: str) -> Tables:
    """The machine's latest results, as `harness table --tls` would rank them."""
    documents: dict[str, int] = dict(
        database.connection.execute(
            "SELECT run, document FROM tls_runs JOIN documents USING (document, machine)"
            ' WHERE machine = %s AND NOT outdated ORDER BY started, run COLLATE "C"',
            [machine],
        ).fetchall()
    )
    runs = filter(None, (database.record(TOPIC, machine, id_) for id_ in documents))
    groups = tls_groups(latest_tls_results(r for run in runs for r in tls_results(run)))
    return {"tls_latest_cases": [row for group in groups for row in _ranking(group, documents)]}


def _ranking(group: TlsGroup, documents: dict[str, int]) -> Iterator[Row]:
    run, cycles = group.results[0].run, group.by_cycles
    plain = "median µs, seldom undisturbed" if run.cycles_basis else "median µs"
    label = f"{run.machine}, OpenSSL {run.openssl}: {'undisturbed cycles' if cycles else plain}"
    for result in group.results:
        client, server, total = (
            result.time(side, None if cycles else 1000, cycles=cycles)
            for side in ("client", "server", "total")
        )
        yield {
            "document": documents[result.run.id],
            **picked(result.case, "group", "certificate"),
            "warnings": ", ".join(code_flags(result.scheme, result.case.constant_time)) or None,
            "ranking": label,
            "ranking_unit": "cycles" if cycles else "µs",
            "ranking_warnings": " ".join(group.warnings) or None,
            "client_time": client and client.centre,
            "server_time": server and server.centre,
            "time": total and total.centre,
            "time_low": total and total.low,
            "time_high": total and total.high,
            "note": NEVER_UNDISTURBED if result.case.handshake and not total else None,
        }


_LATEST = """tls_latest_cases JOIN tls_runs USING (document)
JOIN tls_cases USING (document, "group", certificate)"""

TOPIC = Topic(
    "tls", (_VERSION_1, _VERSION_2), TLS_RUNS, _tables, _columns, {"tls_latest": _LATEST}, _decide
)
