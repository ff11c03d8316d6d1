"""Whether a program's answer is right. A figure for a wrong simulation is worth nothing."""

import math
from collections.abc import Sequence
from statistics import fmean, variance

from .process import require

STANDARD_ERRORS = 5
TIMEOUT = 3
LOAD = 0.9


def timeouts_per_agent(horizon: int) -> float:
    """A timeout fires if no activity follows for three units: from the start, or from an activity before the last 3."""
    return (1 + horizon - TIMEOUT) * math.exp(-TIMEOUT)


def expected(model: str, agents: int, length: int) -> tuple[float, float] | None:
    """The answer in theory and its standard error, where there is a formula."""
    match model:
        case "hold":
            return 1, 1 / math.sqrt(agents * length)
        case "timers":
            mean = timeouts_per_agent(length)
            return mean, math.sqrt(mean / agents)
        case "mm1":
            # The asymptotic variance of the mean wait of an M/M/1 queue.
            spread = LOAD * (2 + 5 * LOAD - 4 * LOAD**2 + LOAD**3) / (1 - LOAD) ** 4
            return LOAD / (1 - LOAD), math.sqrt(spread / length)
        case _:
            return None


def require_near(who: str, answer: float, truth: float, standard_error: float) -> None:
    near = abs(answer - truth) <= STANDARD_ERRORS * standard_error
    require(near, f"{who} gave {answer:.4f}, and it should be {truth:.4f} ± {STANDARD_ERRORS * standard_error:.4f}")


def require_same_mean(who: str, theirs: Sequence[float], ours: Sequence[float]) -> None:
    """Welch's test. One run of a peer is taken to vary as ours do."""
    their_variance = variance(theirs if len(theirs) > 1 else ours)
    standard_error = math.sqrt(their_variance / len(theirs) + variance(ours) / len(ours))
    require_near(f"{who}, against sim,", fmean(theirs), fmean(ours), standard_error)
