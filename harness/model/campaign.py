"""A campaign: what one failure study of one implementation found. See docs/failures.md."""

import math
from dataclasses import dataclass
from typing import Final, Literal, Self

from harness.model.estimate import FailureKind
from harness.model.run import Revision
from harness.model.scheme import Problem, Scheme

FORMAT: Final = 1
MAX_TRIALS = 10**15
MAX_KEPT_SEEDS = 100_000
MIN_EFFECTIVE_SAMPLES = 50
"""With fewer, the spread of the weights is itself too uncertain to give an interval."""

Method = Literal["plain", "tilted"]
Verdict = Literal["agrees", "disagrees", "consistent", "inconclusive"]
"""`consistent`: nothing contradicts the prediction, but too little was seen to confirm it, or it
is only a bound. `inconclusive`: too few effective samples for any estimate."""


@dataclass(frozen=True)
class Counts:
    """Of plain trials. A failure's wrong symbols count as 0 if the plug-in has no study hook."""

    trials: int = 0
    failed_exchanges: int = 0
    wrong_symbols: int = 0
    wrong_symbols_squared: int = 0
    """Summed over the exchanges. It shows how much errors cluster."""
    failure_seeds: tuple[str, ...] = ()

    def plus(self, later: Self) -> "Counts":
        return Counts(
            self.trials + later.trials,
            self.failed_exchanges + later.failed_exchanges,
            self.wrong_symbols + later.wrong_symbols,
            self.wrong_symbols_squared + later.wrong_symbols_squared,
            (self.failure_seeds + later.failure_seeds)[:MAX_KEPT_SEEDS],
        )


@dataclass(frozen=True)
class Observed:
    """A rate per exchange and its 95% interval, as base-2 logarithms.

    If nothing was seen there is only `log2_high`, which is then a one-sided bound.
    """

    log2_estimate: float | None
    log2_low: float | None
    log2_high: float

    def exceeds(self, log2: float) -> bool:
        return (-math.inf if self.log2_low is None else self.log2_low) > log2


@dataclass(frozen=True)
class Prediction:
    kind: FailureKind
    log2_failure: float | None
    log2_wrong_symbols: float | None
    """Both are None when `kind` is `zero`."""


@dataclass(frozen=True)
class Findings:
    trials: int
    failed_exchanges: int
    """Trials in which the keys differed. Under tilting, most of them were made to."""
    wrong_symbols: int | None
    failure_rate: Observed | None
    wrong_symbol_rate: Observed | None
    verdict: Verdict | None
    """None if there is no prediction to judge."""
    effective_samples: float | None = None
    failure_seeds: tuple[str, ...] = ()


@dataclass(frozen=True)
class Subject:
    """What is studied and how, and what the model expects of it."""

    scheme: Scheme
    backend: str
    compiler: str | None
    cflags: str | None
    method: Method
    prediction: Prediction | None

    @property
    def name(self) -> str:
        return f"{self.scheme.id}/{self.backend}"


@dataclass(frozen=True)
class Campaign(Subject):
    format: Literal[1]
    id: str
    machine: str
    started: str
    revision: Revision
    seed: int
    findings: Findings


@dataclass(frozen=True)
class Unstudied(Subject):
    problem: Problem


@dataclass(frozen=True)
class Checkpoint:
    """A campaign so far. `counts` covers the trials from 0 up, with no gap."""

    id: str
    started: str
    seed: int
    counts: Counts = Counts()
    log_weights: tuple[float | None, ...] = (None,) * 4
    """If tilted: ln Σw and ln Σw² of exchanges, and then of symbols. None stands for ln 0."""


@dataclass(frozen=True)
class Replay:
    """One exchange. Alice has no secret if decaps returned an error."""

    alice_secret: bytes | None
    bob_secret: bytes
    wrong_symbols: list[tuple[int, int, int]] | None
    """Position, Alice's symbol and Bob's. None without a study hook."""
