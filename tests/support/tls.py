"""Made-up TLS runs, for tests of what reads them."""

from dataclasses import replace

from harness.analysis.load import Window, load_of, spread
from harness.model.run import Cycles, Environment, Revision
from harness.model.scheme import Problem, Scheme, Sizes
from harness.model.tls import (
    BASELINES,
    FORMAT,
    PAGES,
    Case,
    Flights,
    Handshake,
    Server,
    TlsRun,
    group_name,
)

OVERHEAD_UP, OVERHEAD_DOWN, FINISHED = 171, 677, 80
SIZES = Sizes(1460, 10, 1461, 32)
"""As in `made_up_run`."""


def around(centre):
    return spread(centre * (0.96 + 0.01 * step) for step in range(9))


def loads(group, server_ns, client_ns):
    """The slower side is saturated, and sets the rate."""
    for mode in ("idle", "loaded"):
        for page in PAGES:
            count, each_ns = 200, max(server_ns, client_ns) + page
            latencies = [each_ns + 100 * index for index in range(count)]
            times = [count * time for time in (each_ns, server_ns + page, client_ns + page)]
            yield load_of(page, mode, [Window(group, latencies, *times, 1)] * 9)


def made_up_case(scheme, backend, times_us, certificate="ecdsa-p256", hybrid="none"):
    """`times_us` is the client's time and the server's, or a status."""
    own = next((name for name, known in BASELINES.items() if known.id == scheme.id), None)
    group = own or group_name(scheme.id, backend, hybrid)
    named = (group, scheme.id, backend, hybrid, certificate, "gcc 12.2.0", "-O3")
    if isinstance(times_us, str):
        return Case(*named, problem=Problem(times_us, "on purpose"))
    client, server = (1000 * time for time in times_us)
    sizes = scheme.sizes
    flights = Flights(sizes.pk_bytes + OVERHEAD_UP, sizes.ct_bytes + OVERHEAD_DOWN, FINISHED)
    handshake = Handshake(group, flights, *map(around, (client, server, client + server)), 90)
    return Case(*named, handshake=handshake, loads=tuple(loads(group, server, client)))


def made_up_tls_run(times, schemes=(), *, day=1, certificates=("ecdsa-p256",), **changes):
    """`times` maps `scheme/backend`, perhaps with ` + hybrid`, to what `made_up_case` takes."""
    known, cases = {s.id: s for s in (*BASELINES.values(), *schemes)}, []
    times = {"x25519/libssl": (300, 200), "ecdh-p256/libssl": (300, 400), **times}
    for certificate in certificates:
        for name, time in times.items():
            implementation, _, hybrid = name.partition(" + ")
            scheme, backend = implementation.split("/")
            scheme = known.setdefault(scheme, Scheme(scheme, "family", sizes=SIZES))
            cases.append(made_up_case(scheme, backend, time, certificate, hybrid or "none"))
    fields = {
        "format": FORMAT,
        "id": f"202601{day:02}T000000Z-abcdef",
        "machine": "lab",
        "started": f"2026-01-{day:02}T00:00:00.000+00:00",
        "command": ("harness", "tls"),
        "partial": False,
        "environment": Environment(cpu="Made-up CPU"),
        "revision": Revision("0"),
        "effort": "default",
        "seed": 1,
        "core": 1,
        "openssl": "3.0.0",
        "cipher_suite": "TLS_AES_256_GCM_SHA384",
        "server": Server("1.22.1", "3.0.0", 8, (0,), 10**8),
        "quiet_share": 1.0,
        "schemes": tuple(known.values()),
        "cases": tuple(cases),
    }
    return TlsRun(**{**fields, **changes})


def with_tls_cycles(run, cycles, *, cycles_per_ns=4.0):
    """`cycles` maps a case's name to its client's and its server's; the others were never quiet."""

    def counted(case):
        if case.name not in cycles:
            return case
        client, server = cycles[case.name]
        sides = {"client": client, "server": server, "total": client + server}
        found = {
            f"{side}_cycles": Cycles(count, 0.99 * count, 1.01 * count, count / cycles_per_ns, 9)
            for side, count in sides.items()
        }
        return replace(case, handshake=replace(case.handshake, **found))

    return replace(run, cycles_basis="calibrated", cases=tuple(map(counted, run.cases)))
