"""Figures as a median with the range over the rounds. A ratio is taken within each round."""

from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import NamedTuple


class Effort(NamedTuple):
    rounds: int
    seconds: float
    chunks: int


def in_rounds(effort: Effort, each_once: Callable[[], Mapping[str, float]]) -> dict[str, list[float]]:
    """For whole processes: a round's figure is the median of three runs, since single ones vary too much."""
    figures: dict[str, list[float]] = {name: [] for name in each_once()}  # Compiles the modules, as installing does.
    for _ in range(effort.rounds):
        runs = [each_once() for _ in range(3)]
        for name, values in figures.items():
            values.append(median(times[name] for times in runs))
    return figures


def spread(values: Sequence[float]) -> str:
    digits = 0 if median(values) >= 100 else 1 if median(values) >= 10 else 2
    middle, least, most = (f"{pick(values):,.{digits}f}" for pick in (median, min, max))
    return f"{middle} ({least} to {most})" if len(values) > 1 else middle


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
