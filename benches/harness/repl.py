"""What the REPL adds to a run, and how soon it answers."""

import time
from collections.abc import Iterator
from subprocess import PIPE, STDOUT, Popen

from .bench import Bench, Benchmark
from .figures import Figure, rounded
from .process import PATIENCE_SECONDS, Command, deadline, measure, require
from .scale import FLAT, memory_growth

MARK = "the line before is done"


def time_lines(command: Command, *lines: str) -> list[float]:
    """The seconds until the REPL is ready, and then those that it takes over each line."""
    seconds = []
    with (
        Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, text=True) as child,
        deadline(child, PATIENCE_SECONDS),
    ):
        assert child.stdin and child.stdout
        for line in ("", *lines):
            started = time.perf_counter()
            print(line, f'"{MARK}"', sep="\n", file=child.stdin, flush=True)
            require(any(MARK in reply for reply in child.stdout), f"the REPL ended before it answered `{line}`")
            seconds.append(time.perf_counter() - started)
        child.communicate()
    require(child.returncode == 0, f"the REPL failed on one of: {', '.join(lines)}")
    return seconds


def repl_run(bench: Bench) -> Iterator[Figure]:
    horizon = bench.size(20_000)
    batch, typed = bench.run("hold", horizon=horizon), bench.command("repl", "hold", horizon=horizon)
    rounds = [(measure(batch), measure(typed, ":run\n")) for _ in bench.rounds()]
    plain, prompt = (min(usages, key=lambda usage: usage.cpu) for usages in zip(*rounds, strict=True))
    detail = f"{rounded(plain.cpu)} s, then {rounded(prompt.cpu)} s"
    yield Figure("time of `:run` against `sim run`", prompt.cpu / plain.cpu, "times", at_most=1.1, detail=detail)
    short = measure(bench.command("repl", "hold", horizon=horizon / 10), ":run\n")
    yield memory_growth("`:run` for ten times as long", short, prompt, FLAT)


def repl_queue(bench: Bench) -> Iterator[Figure]:
    agents = bench.size(1_000_000)
    for model, how in (("hold", "at different times"), ("wealth", "that all tie")):
        seconds = time_lines(bench.command("repl", model, agents=agents), ":queue")[-1]
        yield Figure(f"`:queue` with {agents:,} events {how}", seconds, "s", at_most=0.2)


def repl_back(bench: Bench) -> Iterator[Figure]:
    stop = bench.size(10_000)
    rounds = [
        time_lines(bench.command("repl", "hold", horizon=2 * stop), f":run {stop}", ":back") for _ in bench.rounds()
    ]
    forward, back = min(load + run for load, run, _ in rounds), min(back for _, _, back in rounds)
    detail = f"{rounded(forward)} s, then {rounded(back)} s"
    yield Figure("time of `:back` against running to there", back / forward, "times", at_most=1.1, detail=detail)


BENCHMARKS: dict[str, Benchmark] = {"repl_run": repl_run, "repl_queue": repl_queue, "repl_back": repl_back}
