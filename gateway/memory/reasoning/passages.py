"""What there is to learn from in a handoff or a captured session."""

from collections.abc import Iterator, Sequence

from handoff.gateway.handoffs.packet import Citation
from handoff.gateway.handoffs.replies import Handoff
from handoff.gateway.memory.reasoning.provider import Kind, Passage
from handoff.gateway.observations.models import Observation
from handoff.gateway.observations.rescue import wording
from handoff.gateway.observations.rescue.session import Session

_LONGEST = 2000
_LATEST_REQUESTS = 200


def of_handoff(handoff: Handoff) -> Iterator[Passage]:
    """Guesses, next steps and the state of the last test run do not outlast the task, and are left out."""
    cited, earlier = Citation(kind="handoff", ref=handoff.handoff_id), handoff.inherited

    def passage(kind: Kind, text: str, reason: str | None = None) -> Passage:
        return Passage(kind, wording.line(f"{text.rstrip('. ')}: {reason}" if reason else text, _LONGEST), cited)

    yield passage("goal", handoff.goal)
    for rule in (*handoff.constraints, *(item.text for item in (earlier.constraints if earlier else ()))):
        yield passage("constraint", rule)
    for choice in [*handoff.decisions, *(earlier.decisions if earlier else ())]:
        yield passage("decision", choice.text, choice.rationale)
    for dropped in [*handoff.rejected, *(earlier.rejected if earlier else ())]:
        yield passage("dead_end", f"Dead end: {dropped.text}", dropped.rationale)
    for fact in handoff.facts:
        if fact.trust == "verified" and not fact.text.startswith(wording.DERIVED_FACTS):
            yield passage("verified", fact.text)
    for text in (handoff.result, handoff.reason, handoff.summary, *(note.text for note in handoff.notes)):
        if isinstance(text, str):
            yield Passage("account", text, cited)


def of_session(observations: Sequence[Observation]) -> Iterator[Passage]:
    """What the user said and what commands showed. A tool's output is nobody's instruction, and is left out."""
    session = Session()
    for seen in observations:
        session.see(seen)
    for rule in session.prompts.rules:
        if not rule.text.startswith("…"):
            yield Passage("constraint", rule.text, _cited(rule))
    for run in session.checks.newest_first():
        if run.outcome == "passed":
            yield Passage("worked", f"Check changes with `{wording.line(run.command, 160)}`", _cited(run.seen))
    for run in session.failures.newest_first():
        if run.outcome == "declined":
            yield Passage("dead_end", f"The user declined `{wording.line(run.command, 160)}`", _cited(run.seen))
    prompts = [seen for seen in observations if seen.kind == "prompt" and not seen.by_subagent]
    for prompt in prompts[-_LATEST_REQUESTS:]:
        yield Passage("request", prompt.text, _cited(prompt))


def _cited(seen: Observation) -> Citation:
    return Citation(kind="observation", ref=seen.observation_id)
