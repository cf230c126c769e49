"""The figures of an evaluation."""

from collections import Counter, defaultdict
from statistics import mean

from conformance.continuity.cuts import Cut
from conformance.continuity.labels import Label
from conformance.continuity.planted import PLANTED
from conformance.continuity.scoring import Score, score_brief, score_text

BUDGET = 2000
WITH_REPLIES, PLAIN = "Brief, with the assistant's words", "Brief, without them"
_COLUMNS = {
    "goal": "Goal is right",
    "step": "Leads with the step",
    "why": "Keeps the why",
    "rules": "Rules kept",
    "misleading": "Misleads",
    "noise": "Has noise",
}


class Report:
    def __init__(self) -> None:
        self.scores: dict[str, list[Score]] = defaultdict(list)

    def add(self, cut: Cut, label: Label, briefs: dict[str, str]) -> None:
        scores = {name: score_brief(brief, cut, label) for name, brief in briefs.items()}
        tail = "\n".join(f"{event.text}\n{event.output}" for event in cut.before[-200:]).encode()[-3 * BUDGET :]
        scores["Transcript's tail"] = score_text(tail.decode(errors="ignore"), label)
        scores |= {name: score_brief(spoil(briefs[WITH_REPLIES], cut), cut, label) for name, spoil in PLANTED.items()}
        if cut.summary:
            scores["At compactions: brief, with the assistant's words"] = scores[WITH_REPLIES]
            scores["At compactions: the harness's summary"] = score_text(cut.summary, label)
        for name, score in scores.items():
            self.scores[name].append(score)

    def __str__(self) -> str:
        rows = [["", *_COLUMNS.values()], ["---"] * (len(_COLUMNS) + 1)]
        rows += [[name, *(_share(scores, column) for column in _COLUMNS)] for name, scores in self.scores.items()]
        lines = [f"| {' | '.join(row)} |" for row in rows]
        for name in (WITH_REPLIES, PLAIN):
            faults = Counter(kind for s in self.scores[name] for kind in {*(s.misleading or ()), *(s.noise or ())})
            lines.append(f"{name}: {', '.join(f'{kind} {count}' for kind, count in sorted(faults.items()))}")
        return "\n".join(lines)


def _share(scores: list[Score], column: str) -> str:
    given = [value for score in scores if (value := getattr(score, column)) is not None]
    values = [float(bool(value) if isinstance(value, list) else value) for value in given]
    return f"{mean(values):.0%} of {len(values)}" if values else "-"
