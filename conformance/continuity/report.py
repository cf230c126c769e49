"""The figures of an evaluation."""

from collections import Counter, defaultdict
from statistics import mean

from conformance.continuity.record import Cut
from conformance.continuity.scoring import ASPECTS, kept, statements

BUDGET = 2000
_BYTES = 3 * BUDGET


class Report:
    def __init__(self) -> None:
        self._scores: dict[str, list[dict[str, float]]] = defaultdict(list)
        self._statements = Counter[tuple[str, bool]]()

    def add(self, cut: Cut, brief: str) -> None:
        tail = cut.truth.transcript.encode()[-_BYTES:].decode(errors="ignore")
        opening = "".join(cut.truth.requests[:1])[: _BYTES // 6]
        texts = {"Brief": brief, "Tail": tail, "First request + tail": f"{opening}\n{tail[len(opening) :]}"}
        if cut.summary:
            texts |= {"Brief at compactions": brief, "Compaction summary": cut.summary}
        for name, text in texts.items():
            self._scores[name].append(kept(cut.truth, text))
        self._statements.update(statements(cut.truth, brief))

    def __str__(self) -> str:
        if not self._scores:
            return "No session had an edit or an open plan, so there was nothing to measure."
        rows = [["Kept (cuts)", *self._scores], ["---"] * (len(self._scores) + 1)]
        shares = [{a: [cut[a] for cut in cuts if a in cut] for a in ASPECTS} for cuts in self._scores.values()]
        for aspect in ASPECTS:
            rows.append(
                [aspect, *(f"{mean(of[aspect]):.1%} ({len(of[aspect])})" if of[aspect] else "-" for of in shares)]
            )
        rows.append(["mean", *(f"{mean(mean(cuts) for cuts in of.values() if cuts):.1%}" for of in shares)])
        lines = [f"| {' | '.join(row)} |" for row in rows]
        for kind in sorted({kind for kind, _ in self._statements}):
            untrue = self._statements[kind, False]
            lines.append(f"Untrue, {kind}: {untrue} of {untrue + self._statements[kind, True]}")
        untrue = sum(count for (_, true), count in self._statements.items() if not true)
        return "\n".join([*lines, f"Untrue in all: {untrue} of {self._statements.total()}"])
