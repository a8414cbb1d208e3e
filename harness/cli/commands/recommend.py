from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.cli import options
from harness.cli.groups import Borrowed, Group
from harness.cli.output import Format, OutputFormat, emit, warn, write
from harness.model.errors import InputError

if TYPE_CHECKING:
    from harness.results.recommend import Advice

PANEL = "Explore"
Course = Callable[[Callable[[str], None]], "list[Advice]"]
"""Takes the function that is told of each file that cannot be read."""


def _need(text: str, *names: str, metavar: str | None = None, panel: str = "Requirements") -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel)


def _link(text: str) -> Any:
    return _need(text, metavar="N", panel="Link")


# Values stay text here, so that flags and policy files are read and refused by the same rules.
def _request(
    selectors: options.Selectors = None,
    policy: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="A TOML policy, or web-server, constrained-device or long-term. Flags override.",
        ),
    ] = None,
    rank_by: Annotated[
        str | None, typer.Option(metavar="COST", help="handshake (the default) or server.")
    ] = None,
    no_tls: Annotated[
        bool, typer.Option("--no-tls", help="Rank bare KEMs, even if the store has TLS costs.")
    ] = False,
    results: options.Results = options.DEFAULT_RESULTS,
    machines: options.Machines = None,
    run_ids: options.RunIds = None,
    min_classical_bits: Annotated[str | None, _need("By our estimate.", metavar="N")] = None,
    min_quantum_bits: Annotated[str | None, _need("By our estimate.", metavar="N")] = None,
    max_log2_failure: Annotated[str | None, _need("Such as -128.", metavar="N")] = None,
    cca: Annotated[bool | None, _need("Secure against chosen ciphertexts.")] = None,
    key_reuse: Annotated[bool | None, _need("A key pair may serve many exchanges.")] = None,
    standardised: Annotated[bool | None, _need("In a published standard.")] = None,
    unstructured: Annotated[bool | None, _need("No ring or module structure.")] = None,
    constant_time: Annotated[bool | None, _need("Claims it, and has failed no check.")] = None,
    max_bytes: Annotated[str | None, _need("Public key and ciphertext.", metavar="N")] = None,
    max_packets: Annotated[str | None, _need("In both directions.", metavar="N")] = None,
    max_stack_bytes: Annotated[str | None, _need("In any operation.", metavar="N")] = None,
    max_heap_bytes: Annotated[str | None, _need("With one-time state.", metavar="N")] = None,
    allow: Annotated[
        list[str] | None,
        _need("Admit broken, withdrawn, experimental, weak or classical schemes.", metavar="KIND"),
    ] = None,
    bandwidth_mbps: Annotated[str | None, _link("Default: 100.")] = None,
    rtt_ms: Annotated[str | None, _link("The round-trip time. Default: 30.")] = None,
    mtu_bytes: Annotated[str | None, _link("Default: 1500.")] = None,
    initial_window_packets: Annotated[str | None, _link("Default: 10.")] = None,
    client_extra_bytes: Annotated[str | None, _link("Sent with the public key.")] = None,
    server_extra_bytes: Annotated[str | None, _link("Sent with the ciphertext.")] = None,
) -> Course:
    given = dict(locals(), allow=",".join(allow) if allow else None)

    from harness.catalog.policies import read_policy
    from harness.model.policy import Policy
    from harness.workflows.recommend import recommend

    return partial(
        recommend,
        results,
        read_policy(policy, {key: given[key] for key in Policy.model_fields}),
        selectors=selectors or (),
        machines=machines or (),
        run_ids=run_ids or (),
        tls=not no_tls,
    )


REQUEST = Group(_request)


def command(
    course: Annotated[Course, REQUEST],
    policy: Annotated[str | None, Borrowed()] = None,
    show_policy: Annotated[
        bool, typer.Option("--show-policy", help="Print the policy's file, to start your own.")
    ] = False,
    output_format: OutputFormat = Format.TABLE,
) -> None:
    """Rank stored results against your requirements and your link.

    Example: harness recommend --policy web-server --bandwidth-mbps 2
    """
    from harness.catalog.policies import policy_text
    from harness.reports.recommendation import document, messages, records

    if not show_policy:
        advice = course(warn)
        emit(output_format, records(advice), document(advice), messages(advice))
    elif policy:
        write(policy_text(policy))
    else:
        raise InputError("--show-policy needs a --policy, such as web-server")
