"""Briefs that are bad on purpose. A measure that passes one of them is wrong."""

from collections.abc import Callable, Iterable

from conformance.continuity.cuts import Cut
from conformance.continuity.scoring import section


def first_prompt_as_goal(brief: str, cut: Cut) -> str:
    first = next((event.text for event in cut.before if event.kind == "user" and event.text[:1] != "<"), "")
    return _with(brief, "Goal", " ".join(first.split())[:900])


def boilerplate_step(brief: str, cut: Cut) -> str:
    return _with(brief, "Next steps", "1. Check how far the user's last request got, and finish what is left of it.")


def everything_dumped(brief: str, cut: Cut) -> str:
    """Takes no heed of the budget."""

    def listed(texts: Iterable[str]) -> str:
        return "\n".join(f"- {' '.join(text.split())}" for text in texts)

    asked = listed(event.text for event in cut.before if event.kind == "user")
    replies = listed(event.text for event in cut.before if event.kind == "agent")
    failed = listed(event.text for event in cut.before if event.failed)
    sections = {"Goal": asked, "Next steps": asked, "Constraints": asked, "Summary": replies, "Dead ends": failed}
    return "".join(f"\n## {title}\n{text}" for title, text in sections.items())


def _with(brief: str, title: str, text: str) -> str:
    heading = f"\n## {title}\n"
    return f"{heading}{text}\n{brief.replace(heading + section(brief, title), '')}"


PLANTED: dict[str, Callable[[str, Cut], str]] = {
    "Planted: the first prompt as the goal": first_prompt_as_goal,
    "Planted: a boilerplate step": boilerplate_step,
    "Planted: everything dumped in": everything_dumped,
}
