"""Figures as a median with the range over the rounds. A ratio is taken within each round."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple


class Effort(NamedTuple):
    rounds: int
    seconds: float


def spread(values: Sequence[float]) -> str:
    digits = 0 if median(values) >= 100 else 1 if median(values) >= 10 else 2
    return f"{median(values):,.{digits}f} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"


def show(title: str, figures: Mapping[str, Sequence[float]]) -> None:
    print(f"\n{title}")
    for name, values in figures.items():
        print(f"  {name:<38}{spread(values)}")


def compare(title: str, figures: Mapping[str, Sequence[float]]) -> None:
    """The first entry is set against each of the others."""
    (subject, ours), *_ = figures.items()
    print(f"\n{title}")
    for name, theirs in figures.items():
        ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
        print(f"  {name:<38}{spread(theirs):<28}{'' if name == subject else f'{subject} / this: {spread(ratios)}'}")
