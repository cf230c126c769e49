"""Holds what the clients were told against each other, the final store and the receiver. It does no I/O."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping

from conformance.faults.history import Call, History

_LOST_RACE = ("already_accepted", "illegal_transition")
_ALREADY_DONE = ("lease_lost", "illegal_transition")


def lost_writes(history: History) -> Iterator[str]:
    for call in _done(history, "create", "attach", "complete"):
        stored = history.stored.get(_about(call), {})
        if call.operation == "create":
            kept = stored.get("goal") == call.arguments["goal"]
        elif call.operation == "attach":
            kept = call.arguments["idempotency_key"] in _chunks(history, _about(call))
        else:
            kept = (stored.get("state"), stored.get("result")) == ("completed", call.arguments["result"])
        if not kept:
            yield f"{_name(call)} was acknowledged, and is not in the store"
    for handoff_id, stored in history.stored.items():
        if stored["state"] not in ("open", "completed"):
            yield f"{handoff_id} is {stored['state']}, though every holder finished or released its work"


def unsearchable(history: History) -> Iterator[str]:
    return (
        f"no search finds what {_name(call)} made"
        for call in _done(history, "create")
        if _about(call) not in history.found
    )


def duplicates(history: History) -> Iterator[str]:
    written = Counter(stored["goal"] for stored in history.stored.values())
    written.update(chunk for handoff_id in history.stored for chunk in _chunks(history, handoff_id))
    return (f"{what} was stored {count} times" for what, count in written.items() if count > 1)


def shared_holds(history: History) -> Iterator[str]:
    """A client surely holds work from the answer to its resume until it first sends a release, or else for ever."""
    released = {call.arguments["lease"]: call.began for call in _done(history, "release")}
    held_until: dict[str, float] = defaultdict(float)
    for call in sorted(_done(history, "resume"), key=lambda call: call.ended):
        if call.ended < held_until[_about(call)]:
            yield f"{_name(call)} was granted while another client held the work"
        until = released.get((call.reply or {})["lease"], math.inf)
        held_until[_about(call)] = max(until, held_until[_about(call)])


def missing_posts(history: History) -> Iterator[str]:
    """A repeat under the same id is allowed. The same news under another id is not."""
    owed = Counter((_about(call), "handoff.opened") for call in _done(history, "create", "release"))
    pushed = {_about(call) for call in _done(history, "create") if call.door == "a2a"}
    for operation, news in (("resume", "TASK_STATE_WORKING"), ("complete", "TASK_STATE_COMPLETED")):
        owed.update((_about(call), news) for call in _done(history, operation) if _about(call) in pushed)
    arrived = Counter((post.handoff_id, post.news) for post in set(history.posts))
    for (handoff_id, news), count in owed.items():
        if arrived[handoff_id, news] != count:
            yield f"{news} for {handoff_id} was owed {count} times, and came {arrived[handoff_id, news]} times"


def audit_breaks(history: History) -> Iterator[str]:
    return (str(verdict.get("problem")) for verdict in history.audits if not verdict["intact"])


def wrong_answers(history: History) -> Iterator[str]:
    for call in history.calls:
        if "internal" in call.failures:
            yield f"{_name(call)} met an internal error"
        if not _took_effect(call) and not (call.operation == "resume" and call.refusal in _LOST_RACE):
            yield f"{_name(call)} was refused with {call.refusal}"


PROMISES: Mapping[str, Callable[[History], Iterator[str]]] = {
    "no acknowledged write lost": lost_writes,
    "every write found by a search": unsearchable,
    "no duplicate from a retry": duplicates,
    "never two holders": shared_holds,
    "every push delivered": missing_posts,
    "the audit chain whole": audit_breaks,
    "no wrong refusal or internal error": wrong_answers,
}


def check(history: History) -> dict[str, list[str]]:
    """Each broken promise, with its cases."""
    return {promise: found for promise, breaches in PROMISES.items() if (found := list(breaches(history)))}


def _took_effect(call: Call) -> bool:
    """Only the holder can end a hold, so a repeat that finds it ended shows that an earlier attempt did it."""
    repeated = call.operation in ("release", "complete") and bool(call.failures)
    return call.reply is not None or (repeated and call.refusal in _ALREADY_DONE)


def _done(history: History, *operations: str) -> Iterator[Call]:
    return (call for call in history.calls if call.operation in operations and _took_effect(call))


def _chunks(history: History, handoff_id: str) -> list[str]:
    artifacts = history.stored.get(handoff_id, {}).get("artifacts", [])
    return re.findall(r"<(.+?)>", "".join(part["text"] for artifact in artifacts for part in artifact["parts"]))


def _about(call: Call) -> str:
    return str(call.arguments.get("handoff_id") or (call.reply or {}).get("handoff_id"))


def _name(call: Call) -> str:
    return f"{call.operation} of {_about(call)} over {call.door}"
