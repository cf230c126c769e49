"""The packet that a session's observations come to."""

from collections.abc import Iterable

from handoff.gateway.handoffs.packet import ChangedFile, Check, Citation, Command, Decision, Fact, Packet
from handoff.gateway.observations.models import Observation
from handoff.gateway.observations.rescue.commands import is_check, outcome
from handoff.gateway.observations.rescue.plan import Plan
from handoff.gateway.observations.rescue.prompts import asks_for_work, own_words, rules_in
from handoff.gateway.observations.rescue.recent import Recent
from handoff.gateway.observations.rescue.wording import gist, line


def rescued(observations: Iterable[Observation], earlier: Packet | None = None) -> Packet | None:
    """None for a session with no edit and no open plan. With `earlier`, pass the observations made since."""
    plan, goal, latest, cited = Plan(), "", "", Recent[str](30)
    rules, files, runs = Recent[str](40), Recent[str](300), Recent[Observation](30)
    for seen in observations:
        if seen.kind == "prompt" and not seen.by_subagent and (words := own_words(seen.text)):
            goal, latest = goal if asks_for_work(goal) else words, words
            for rule in rules_in(words):
                rules.put(gist(rule), rule)
        elif seen.kind == "plan" and not seen.by_subagent:
            plan.change(seen.plan)
        elif seen.kind == "edit" and not seen.failed:
            for path in seen.paths:
                files.put(path, path)
        elif seen.kind == "command" and seen.command:
            runs.put(seen.command, seen)
        else:
            continue
        cited.put(seen.observation_id, seen.observation_id)
    if not files and not plan.open:
        return None
    base = earlier or Packet()
    failed = [run for run in runs.newest_first() if run.failed]
    steps = [*plan.open, *(step for step in base.next_steps if not plan.is_closed(step))]
    known = {file.path for file in base.changed_files}
    return base.model_copy(
        update={
            "goal": base.goal or line(goal, 600) or "Continue the unfinished work",
            "summary": base.summary or (f"The user's last request: {line(latest, 400)}" if latest else None),
            "next_steps": list(dict.fromkeys(steps)),
            "constraints": list(dict.fromkeys([*base.constraints, *rules.values()])),
            "completed": [*base.completed, *plan.completed],
            "changed_files": [*base.changed_files, *(ChangedFile(path=path) for path in files if path not in known)],
            "commands_run": [*base.commands_run, *(Command(command=c, result=outcome(r)) for c, r in runs.items())],
            "validation": [
                *base.validation,
                *(Check(check=c, result=outcome(r)) for c, r in runs.items() if is_check(c)),
            ],
            "rejected": [*base.rejected, *(Decision(text=run.command or "", rationale=run.text) for run in failed)],
            "facts": [*base.facts, *(Fact(text=r.text, trust="verified", evidence=r.command) for r in failed[:1])],
            "citations": [*base.citations, *(Citation(kind="observation", ref=ref) for ref in cited)],
        }
    )
