"""Neighbour queries and diffusion."""

import math
from collections.abc import Iterator

from . import theory
from .bench import Bench, Benchmark, answers_of
from .figures import Figure
from .process import require
from .scale import time_growth

RADIUS = 2
SIDE = 200


def neighbours(bench: Bench) -> Iterator[Figure]:
    agents = bench.size(10_000)
    in_sight = math.pi * RADIUS**2
    for order, in_order in (("in order of id", "true"), ("in random order", "false")):
        commands = (bench.run("neighbours", agents=agents * n, radius=RADIUS, in_order=in_order) for n in (1, 10))
        few, many = bench.best(*commands)
        # Pairs are nearly Poisson, and each is seen from both ends.
        theory.require_near("sim", answers_of(many)[0], in_sight, math.sqrt(2 * in_sight / (10 * agents)))
        yield time_growth(f"ten times {agents:,} agents at one density, asking {order}", few, many, 13)


def diffusion(bench: Bench) -> Iterator[Figure]:
    ticks = bench.size(20_000)
    (usage,) = bench.best(bench.run("diffusion", side=SIDE, ticks=ticks))
    require(math.isclose(answers_of(usage)[0], 2), "diffusion did not conserve heat")
    yield Figure(f"each cell of {SIDE} by {SIDE}", usage.cpu / (ticks * SIDE**2) * 1e9, "ns", at_most=2)


BENCHMARKS: dict[str, Benchmark] = {"neighbours": neighbours, "diffusion": diffusion}
