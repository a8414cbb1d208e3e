"""The requests of a failure study. harness/native/study.c holds the other side."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass

from harness.measure.kem import Flags, Kem
from harness.model.campaign import Counts, Replay


@dataclass(frozen=True)
class Hook:
    """What a plug-in's `kem_study` offers."""

    noise_count: int
    symbol_count: int
    steerable: bool


def hook_of(kem: Kem) -> Hook | None:
    reply = kem.ask("study")
    if not reply["symbol_count"]:
        return None
    return Hook(reply["noise_count"], reply["symbol_count"], bool(reply["steerable"]))


def takes_our_randomness(kem: Kem) -> bool:
    return Flags.CALLER_RANDOM in kem.descriptor.flags


def first_trial(seed: int) -> int:
    """Where a campaign's trials start among the 2^64 that the runner can number."""
    return int.from_bytes(hashlib.sha256(f"trials {seed}".encode()).digest()[:8], "little")


def count_failures(kem: Kem, seed: int, shard: range) -> Counts:
    """Each trial depends on the seed and its own number alone, so any cut gives the same total."""
    first = (first_trial(seed) + shard.start) % 2**64
    failures = kem.ask("exchanges", first, len(shard), calls=len(shard))["failures"]
    seeds = (f"{failure % 2**64:016x}" for failure, _ in failures)
    return Counts(
        trials=len(shard),
        failed_exchanges=len(failures),
        wrong_symbols=sum(wrong for _, wrong in failures),
        wrong_symbols_squared=sum(wrong**2 for _, wrong in failures),
        failure_seeds=tuple(seeds) if takes_our_randomness(kem) else (),
    )


def unhashed_keys(kem: Kem, seed: int, trials: Sequence[tuple[memoryview, memoryview]]) -> bytes:
    """Alice's symbols and then Bob's, for each exchange through the hook.

    A trial is its noise, as 16-bit words, and its steering, as 32-bit indices each followed by a
    value. Either may be empty.
    """
    kem.seed(seed)
    noise, steering = trials[0]
    with os.fdopen(os.memfd_create("trials"), "wb", buffering=1 << 20) as file:
        file.writelines(part for trial in trials for part in trial)
        file.flush()
        path = f"/proc/{os.getpid()}/fd/{file.fileno()}".encode()
        sizes = (len(trials), len(noise), len(steering) // 2)
        reply = kem.ask("symbols", *sizes, path, calls=len(trials))
    return bytes.fromhex("".join(reply["keys"]))


def replay(kem: Kem, seed: int) -> Replay:
    vector = kem.vector(seed)
    alice_secret = kem.decaps(vector.ct, vector.sk)
    if not (hook := hook_of(kem)):
        return Replay(alice_secret, vector.ss, None)
    keys = unhashed_keys(kem, seed, [(memoryview(b""), memoryview(b""))])
    pairs = zip(keys[: hook.symbol_count], keys[hook.symbol_count :], strict=True)
    wrong = [(position, alice, bob) for position, (alice, bob) in enumerate(pairs) if alice != bob]
    return Replay(alice_secret, vector.ss, wrong)
