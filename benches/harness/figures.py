"""A measured figure beside its target, and the Markdown table of them."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    def cells(self, judged: bool) -> list[str]:
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:g} {self.unit}", self.value >= self.at_least
        elif self.at_most is not None:
            target, met = f"≤ {self.at_most:g} {self.unit}", self.value <= self.at_most
        else:
            target, met = "", False
        verdict = ("met" if met else "**missed**") if target and judged else ""
        return [self.what, f"{rounded(self.value)} {self.unit}", target, verdict, self.detail]


HEADINGS = ["Benchmark", "What", "Measured", "Target", "", "From"]


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells) + " |"
