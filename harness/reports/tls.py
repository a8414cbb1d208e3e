"""The notes that go with the figures of a TLS run; see docs/tls.md."""

from collections.abc import Iterator, Sequence

from harness.analysis.link import Link
from harness.model.tls import TlsRun
from harness.reports.provenance import distinct, noise_warning
from harness.results.tls import TlsResult, tls_groups

FEW_FOR_EACH_CLIENT = 4
"""With fewer connections in a window, filling and draining it is a large part of the time."""


def tls_sources(results: Sequence[TlsResult]) -> list[str]:
    """Where and how the results were measured, in one line for each run."""
    lines = []
    for run in _runs(results):
        builds = distinct(c.compiler and f"{c.compiler} {c.cflags}" for c in run.cases)
        parts = [run.environment.cpu, *builds, f"OpenSSL {run.openssl}"]
        if run.cycles_basis:
            parts.append(f"cycles {'counted' if run.cycles_basis == 'counter' else 'calibrated'}")
        if server := run.server:
            shared = run.core in server.client_cores
            cores = "the same core" if shared else f"{len(server.client_cores)} more"
            own = f" with OpenSSL {server.openssl}" if server.openssl != run.openssl else ""
            load = f"loaded by {server.clients} clients on {cores}"
            parts.append(f"nginx {server.nginx}{own} on one core, {load}")
        lines.append(f"TLS run {run.id} on {run.machine}: {'; '.join(filter(None, parts))}.")
    return lines


def tls_warnings(results: Sequence[TlsResult]) -> list[str]:
    return distinct([*handshake_warnings(results), *server_warnings(results)])


def handshake_warnings(results: Sequence[TlsResult]) -> list[str]:
    """Those that concern the times in process. Noise does not distort undisturbed cycles."""
    return distinct(
        text
        for group in tls_groups(results)
        for text in (*group.warnings, *_run_warnings(group.results, noise=not group.by_cycles))
    )


def _run_warnings(results: Sequence[TlsResult], *, noise: bool) -> Iterator[str]:
    for run in _runs(results):
        if run.partial:
            yield f"WARNING: TLS run {run.id} is partial."
        if noise:
            yield from noise_warning(run.quiet_share)


def server_warnings(results: Sequence[TlsResult]) -> list[str]:
    """Those that concern nginx, whose times are always by the wall clock."""
    loaded = [(r.run, x) for r in results for x in r.case.loads if x.mode == "loaded"]
    limits = [load.bottleneck for _, load in loaded]
    texts = list(_run_warnings([result for result in results if result.case.loads], noise=True))
    if count := limits.count("client"):
        texts.append(
            f"The client was the bottleneck in {count} of {len(limits)} rates under load: there the"
            " server could do more, as its CPU time for a connection shows."
        )
    if count := limits.count("unclear"):
        texts.append(
            f"WARNING: neither side kept its cores busy in {count} of {len(limits)} rates under"
            " load: they shared a core, other programs ran, or the windows were too short."
        )
    if any(
        load.connections < FEW_FOR_EACH_CLIENT * run.server.clients * len(load.per_second.processes)
        for run, load in loaded
        if run.server
    ):
        texts.append(
            "WARNING: some windows held few connections, which understates a rate; raise --seconds."
        )
    return distinct(texts)


def tls_problems(results: Sequence[TlsResult]) -> list[str]:
    """Each reason once, with the groups that it concerns."""
    groups: dict[str, list[str]] = {}
    for case in (result.case for result in results):
        for where, problem in (("", case.problem), (" against nginx", case.server_problem)):
            if problem:
                groups.setdefault(f"{problem.status}{where}: {problem.reason}", []).append(
                    case.name
                )
    return [
        f"{'Every group' if len(names) == len(results) > 1 else ', '.join(distinct(names))} {text}"
        for text, names in groups.items()
    ]


def link_note(link: Link) -> str:
    return (
        f"Packets and round trips are modelled, not measured: TCP with MTU {link.mtu_bytes}, an"
        f" initial window of {link.initial_window_packets} and no loss, after TCP's own handshake."
    )


def _runs(results: Sequence[TlsResult]) -> list[TlsRun]:
    return list({(result.run.machine, result.run.id): result.run for result in results}.values())
