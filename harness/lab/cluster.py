"""A Dask cluster to work on: one that we raise over a lab's machines, or the user's own."""

import logging
import re
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

import dask
from distributed import Client, Scheduler, Security, SpecCluster

from harness.lab.identity import Identity, identity, mismatch
from harness.lab.machines import Lab, Machine
from harness.lab.settings import CONFIGURATION, LISTENING, Credentials, free_port
from harness.lab.ssh import (
    LOOPBACK,
    SETUP_REMEDY,
    START_SECONDS,
    CommandError,
    Session,
    Ssh,
    harness_module,
)
from harness.lab.worker import GRACE_SECONDS, Orders
from harness.model.errors import HarnessError, InputError, MachineError
from harness.system.machine import default_label

BEATS_PER_TIMEOUT = 5
INSTALL_REMEDY = "install this same version of the harness there, and restart it"
_ADDRESS = re.compile(r"(?:(tls|tcp)://)?(\w[\w.-]*|\[[0-9a-f:]+\]):([0-9]{1,5})/?", re.I | re.A)


@dataclass
class Member:
    """It is still on its way while it has neither a `worker` nor a `fault`."""

    machine: Machine
    worker: str | None = None
    """Dask's address for it."""
    fault: HarnessError | None = None

    @property
    def name(self) -> str:
        return f"{self.machine.label} ({self.machine.address})"


class Link(threading.Thread):
    """Starts a member's worker over SSH, and carries Dask's connections in both directions."""

    def __init__(
        self, member: Member, ssh: Ssh, port: int, credentials: Credentials, ours: Identity
    ) -> None:
        super().__init__(daemon=True)
        self._member, self._ssh, self._scheduler_port = member, ssh, port
        self._credentials, self._identity = credentials, ours
        self._session: Session | None = None
        self._closing = threading.Event()

    def run(self) -> None:
        machine, beat = self._member.machine, self._ssh.timeout_seconds / BEATS_PER_TIMEOUT
        try:
            with self._ssh.start(machine, harness_module(machine, "harness.lab.worker")) as session:
                self._session = session
                if self._closing.is_set():
                    return
                contact = self._enlist(session)
                for _ in range(int(START_SECONDS / beat) + 1):
                    session.send(None)
                    if session.receive(beat):
                        break
                else:
                    raise MachineError(f"its Dask worker did not join in {START_SECONDS} s")
                self._member.worker = contact
                while True:
                    session.send(None)
                    session.receive(beat)
        except (MachineError, OSError, ValueError) as error:
            if not (self._closing.is_set() or self._member.fault):
                self._member.fault = MachineError(str(error))

    def close(self) -> None:
        """Returns once the machine has ended its jobs, or has had the time to."""
        self._closing.set()
        if self._session:
            at_work = self._member.worker and not self._member.fault
            self._session.hang_up(3 * GRACE_SECONDS if at_work else 0)
        self.join(GRACE_SECONDS)

    def _enlist(self, session: Session) -> str:
        try:
            hello = session.expect(self._ssh.timeout_seconds + START_SECONDS)
        except CommandError as error:
            raise MachineError(f"the harness did not start: {error}; {SETUP_REMEDY}") from None
        if difference := mismatch(hello["identity"], self._identity):
            raise MachineError(f"{difference}; {SETUP_REMEDY}")
        port = free_port()
        session.forward_from_here(port, hello["port"])
        orders = Orders(
            name=self._member.machine.label,
            scheduler=f"tls://{LOOPBACK}:{session.forward_from_there(self._scheduler_port)}",
            contact=f"tls://{LOOPBACK}:{port}",
            cores=list(self._member.machine.cores),
            timeout_seconds=self._ssh.timeout_seconds,
            **asdict(self._credentials),
        )
        session.send(asdict(orders))
        return orders.contact


@dataclass(frozen=True)
class Cluster:
    client: Client
    members: list[Member]
    identity: Identity
    timeout_seconds: int
    ours: bool
    """Others' clusters may gain workers that are not among the members."""
    _named: set[str] = field(default_factory=set)

    def newly_lost(self) -> list[Member]:
        """Each member with a fault, once."""
        lost = [m for m in self.members if m.fault and m.name not in self._named]
        self._named.update(member.name for member in lost)
        return lost


@contextmanager
def lab_cluster(lab: Lab, timeout_seconds: int) -> Iterator[Cluster]:
    """Does not wait for the machines: each joins when it can, or gets a fault."""
    ssh = Ssh(lab.ssh_config, timeout_seconds)
    credentials, ours = Credentials.fresh(), identity()
    patience = dict.fromkeys(
        ["distributed.scheduler.worker-ttl", "distributed.comm.timeouts.connect"],
        f"{timeout_seconds}s",
    )
    with ExitStack() as stack:
        stack.enter_context(_quietly())
        stack.enter_context(dask.config.set(CONFIGURATION | patience))
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="harness-"))
        security = credentials.security(Path(folder))
        options = {**LISTENING, "port": 0, "security": security, "local_directory": folder}
        served = stack.enter_context(
            SpecCluster(scheduler={"cls": Scheduler, "options": options}, security=security)
        )
        served.loop.add_callback(served.scheduler.http_server.stop)
        client = stack.enter_context(
            Client(served.scheduler_address, security=security, set_as_default=False)
        )
        members = [Member(machine) for machine in lab.machines]
        links = [Link(member, ssh, served.scheduler.port, credentials, ours) for member in members]
        stack.callback(_close, links)
        for link in links:
            link.start()
        yield Cluster(client, members, ours, timeout_seconds, ours=True)


@contextmanager
def existing_cluster(
    address: str, timeout_seconds: int, note: Callable[[str], None]
) -> Iterator[Cluster]:
    """Its members are the machines that have a worker now, under their default labels."""
    address = scheduler_address(address)
    security = Security()
    files = security.get_tls_config_for_role("client")
    if address.startswith("tcp:"):
        note(f"warning: {address} is neither encrypted nor authenticated; prefer tls://")
    elif not (files["ca_file"] and files["cert"]):
        raise InputError(
            f"--scheduler {address}: Dask's configuration names no certificate; set"
            " distributed.comm.tls.ca-file, .client.cert and .client.key, or write tcp:// if"
            " the cluster is not encrypted"
        )
    with _quietly():
        try:
            client = Client(
                address, security=security, timeout=timeout_seconds, set_as_default=False
            )
        except Exception as error:  # TLS, the network and Dask each raise their own
            raise MachineError(
                f"cannot connect to the scheduler {address}: {error}; check the address, the"
                " certificates and Dask's version"
            ) from None
        with client:
            ours = identity()
            members = _members(client, ours, timeout_seconds, note)
            yield Cluster(client, members, ours, timeout_seconds, ours=False)


def scheduler_address(text: str) -> str:
    """Encrypted unless it says otherwise, and always with a host, so that Dask seeks none."""
    found = _ADDRESS.fullmatch(text.strip())
    if not found or not found[2].strip("0.:[]") or not 0 < int(found[3]) < 1 << 16:
        raise InputError(f"--scheduler takes an address such as tls://head:8786, got {text!r:.70}")
    return f"{(found[1] or 'tls').lower()}://{found[2]}:{found[3]}"


@cache
def introduce() -> tuple[str, Identity]:
    """Runs in the cluster. A process keeps the code that it loaded, and so its first answer."""
    return default_label(), identity()


def _members(
    client: Client, ours: Identity, timeout_seconds: int, note: Callable[[str], None]
) -> list[Member]:
    try:
        client.run_on_scheduler(introduce, callback_timeout=timeout_seconds)
    except Exception as error:
        raise MachineError(
            f"the scheduler cannot load our tasks: {error!r:.200}; {INSTALL_REMEDY}"
        ) from None
    try:
        if not client.nthreads():
            note("Waiting for the cluster's first worker.")
            client.wait_for_workers(1, timeout=timeout_seconds)
        answers = client.run(introduce, on_error="return", callback_timeout=timeout_seconds)
    except OSError:
        raise MachineError(
            f"the cluster's workers did not answer in {timeout_seconds} s; start some, or wait"
            " longer with --lab-timeout"
        ) from None
    members: dict[str, Member] = {}
    for worker, answer in sorted(answers.items()):
        failed = isinstance(answer, BaseException)
        label, fault = (
            ("a worker", str(answer)) if failed else (answer[0], mismatch(answer[1], ours))
        )
        member = Member(Machine(label, worker), worker)
        if fault:
            member.fault = MachineError(f"{fault}; {INSTALL_REMEDY}")
        members.setdefault(worker if fault else label, member)
    return list(members.values())


def _close(links: list[Link]) -> None:
    with ThreadPoolExecutor(len(links) or 1) as pool:
        list(pool.map(Link.close, [link for link in links if link.is_alive()]))


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs a traceback for each lost worker. We say what was lost, in a line."""
    logging.disable(logging.CRITICAL)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="distributed")
        try:
            yield
        finally:
            logging.disable(logging.NOTSET)
