"""The command line that the Python peers share: MODEL AGENTS LENGTH [RUNS]."""

import json
import sys
import time
from collections.abc import Callable, Mapping

# Takes the agents, the length and a seed, and gives the workload's answer.
Workload = Callable[[int, int, int], float]


def serve(workloads: Mapping[str, Workload]) -> None:
    """Prints each run's answer, and the CPU time without that of starting Python and importing."""
    model, agents, length, *runs = sys.argv[1:]
    started = time.process_time()
    answers = [workloads[model](int(agents), int(length), seed) for seed in range(int(runs[0]) if runs else 1)]
    print(json.dumps({"answers": answers, "cpu_seconds": time.process_time() - started}))
