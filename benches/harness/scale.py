"""How time and memory grow with the length of a run, the population and the size of the input."""

from collections.abc import Iterator
from pathlib import Path

from .bench import Bench, Benchmark, answers_of, runs_of
from .figures import Figure, rounded
from .process import MIB, Usage, measure, require
from .programs import REPOSITORY

IN_STEP = 12
FLAT = 1.1
LINES_PER_KIND = 10


def time_growth(what: str, small: Usage, large: Usage, at_most: float) -> Figure:
    detail = f"{rounded(small.cpu)} s, then {rounded(large.cpu)} s"
    return Figure(f"time, {what}", large.cpu / small.cpu, "times", at_most=at_most, detail=detail)


def memory_growth(what: str, small: Usage, large: Usage, at_most: float) -> Figure:
    detail = f"{rounded(small.peak_bytes / MIB)} MiB, then {rounded(large.peak_bytes / MIB)} MiB"
    return Figure(f"memory, {what}", large.peak_bytes / small.peak_bytes, "times", at_most=at_most, detail=detail)


def longer(bench: Bench) -> Iterator[Figure]:
    for model, agents, horizon in (("hold", 1_000, 3_000), ("timers", 100_000, 15)):
        short, long = bench.best(*(bench.run(model, agents=bench.size(agents), horizon=horizon * n) for n in (1, 10)))
        yield time_growth(f"{model} for ten times as long", short, long, IN_STEP)
        yield memory_growth(f"{model} for ten times as long", short, long, FLAT)


def crowd(bench: Bench) -> Iterator[Figure]:
    agents = bench.size(10_000_000)
    usage = measure(bench.run("hold", agents=agents, horizon=0.2))
    what = f"{agents:,} agents, each with a pending event"
    yield Figure(what, usage.peak_bytes / 1e9, "GB", at_most=2, detail=f"{rounded(usage.cpu)} s")


def start_up(bench: Bench) -> Iterator[Figure]:
    wall = min(measure(bench.command("run", "trivial")).wall for _ in range(20))
    yield Figure("`sim run` on one line", wall * 1e3, "ms", at_most=10)


def write_long_model(path: Path, lines: int) -> Path:
    with path.open("w") as file:
        for n in range(lines // LINES_PER_KIND):
            file.write(
                f"fn cost_{n}(load: Float, rate = 1.5) -> Float {{ return load * rate + {n} }}\n"
                f"agent Machine{n}(size: Int) {{\n"
                "    var spent = 0.0\n"
                "    event work(load: Float) {\n"
                f"        if load > size {{ spent += cost_{n}(load) }}\n"
                "        schedule work(load / 2) after exponential(mean = 3)\n"
                "    }\n"
                "    schedule work(10) at 0\n"
                "}\n"
                f"spawn Machine{n}({n})\n"
            )
        file.write("run until 1\n")
    return path


def long_model(bench: Bench) -> Iterator[Figure]:
    lines = bench.size(10_000)
    paths = [write_long_model(bench.scratch / f"long_{n}.sim", lines * n) for n in (1, 10)]
    usual, large = bench.best(*(bench.command("check", path) for path in paths))
    yield Figure(f"`sim check` on {lines:,} lines", usual.wall, "s", at_most=0.5)
    yield time_growth("ten times the lines", usual, large, IN_STEP)
    yield memory_growth("ten times the lines", usual, large, IN_STEP)


def write_links(path: Path, rows: int) -> Path:
    with path.open("w") as file:
        file.write("from,to,minutes,name\n")
        file.writelines(f'{n},{n * 7 % rows},{n % 97}.25,"Road {n}, east"\n' for n in range(rows))
    return path


def long_csv(bench: Bench) -> Iterator[Figure]:
    rows = bench.size(200_000)
    paths = [write_links(bench.scratch / f"links_{n}.csv", rows * n) for n in (1, 10)]
    usual, large = bench.best(*(bench.run("reader", links=path) for path in paths))
    require(answers_of(large) == [rows * 10], "rows were lost in reading")
    yield time_growth(f"ten times {rows:,} rows", usual, large, IN_STEP)
    yield memory_growth(f"ten times {rows:,} rows", usual, large, IN_STEP)


def bundled(bench: Bench) -> Iterator[Figure]:
    models, people = REPOSITORY / "models", bench.size(100_000)
    commands = {
        f"epidemic, {people:,} people": bench.run(models / "epidemic.sim", people=people),
        "HeatBugs": bench.run(models / "heatbugs.sim", "--until", str(bench.size(10_000))),
        "production line": bench.run(models / "production_line.sim", "--until", str(bench.size(1_000_000))),
    }
    for what, command in commands.items():
        (usage,) = bench.best(command)
        run = runs_of(usage)[0]
        detail = f"{run['events']:,} events to time {run['time']:,} in {rounded(usage.peak_bytes / MIB)} MiB"
        yield Figure(what, usage.cpu, "s", detail=detail)


BENCHMARKS: dict[str, Benchmark] = {
    "longer": longer,
    "crowd": crowd,
    "start_up": start_up,
    "long_model": long_model,
    "long_csv": long_csv,
    "bundled": bundled,
}
