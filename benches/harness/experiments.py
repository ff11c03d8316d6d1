"""Replications in parallel, and writing results."""

from collections.abc import Iterator

from .bench import Bench, Benchmark, answers_of
from .figures import Figure, rounded
from .process import measure, require
from .scale import FLAT, memory_growth


def jobs(bench: Bench) -> Iterator[Figure]:
    commands = (bench.run("mm1", "--runs", "40", "--jobs", n, customers=bench.size(200_000)) for n in "12")
    one, two = bench.best(*commands, by_wall=True)
    require(answers_of(one) == answers_of(two), "the results depend on --jobs")
    detail = f"{rounded(one.wall)} s, then {rounded(two.wall)} s; same results"
    yield Figure("speed of two jobs against one", one.wall / two.wall, "times", at_least=1.8, detail=detail)


def many_runs(bench: Bench) -> Iterator[Figure]:
    runs, out = bench.size(100_000), bench.scratch / "many_runs"
    (usage,) = bench.best(bench.command("run", "trivial", "--runs", str(runs), "--out", out, "--force"), by_wall=True)
    with (out / "runs.csv").open() as rows:
        require(sum(1 for _ in rows) == runs + 1, "runs.csv lacks some runs")
    yield Figure(f"{runs:,} trivial runs with `--out`", usage.wall, "s", at_most=5)


def many_rows(bench: Bench) -> Iterator[Figure]:
    rows = bench.size(300_000)
    few, many = (measure(bench.run("recorder", "--out", bench.scratch / f"rows_{n}", rows=rows * n)) for n in (1, 10))
    yield memory_growth(f"ten times {rows:,} recorded rows", few, many, FLAT)
    page = bench.scratch / "rows_10" / "report.html"
    yield Figure(f"report.html of {rows * 10:,} rows", page.stat().st_size / 1e6, "MB", at_most=5)


BENCHMARKS: dict[str, Benchmark] = {"jobs": jobs, "many_runs": many_runs, "many_rows": many_rows}
