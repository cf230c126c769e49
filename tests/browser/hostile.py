"""Markup, script links, remote images and an unbreakable word, in every field that a page shows."""

from tests.browser.inspection import HOSTILE

LABEL = "<img data-planted src=x>\"'"
_LISTS = (
    *("constraints", "facts", "decisions", "rejected", "completed"),
    *("next_steps", "open_questions", "blockers", "changed_files", "commands_run"),
)


def plant(person, agent):
    """Returns a waiting handoff with a predecessor and two versions, and its share link."""
    packet = {name: [HOSTILE] for name in _LISTS if name != "changed_files"} | {
        "goal": HOSTILE,
        "summary": HOSTILE,
        "done_when": HOSTILE,
        "name": LABEL,
        "target_agent": LABEL,
        "changed_files": [{"path": LABEL, "intent": HOSTILE}],
        "notes": [{"title": LABEL, "text": HOSTILE}],
        "citations": [{"kind": "url", "ref": "javascript:window.ran=1"}],
        "workspace": {"repo": LABEL, "branch": LABEL},
    }
    person.agent_add(LABEL, description=HOSTILE, skills=[{"name": LABEL, "description": HOSTILE}])
    person.token_create("ana", name=LABEL, project_id=person.whoami().projects[0].project_id)
    code = person.create(packet, supersedes_handoff_id=person.create(goal=HOSTILE).code).code
    person.update(code, summary=f"{HOSTILE} again")
    agent.resume(code, force=True)
    agent.attach(code, [{"name": LABEL, "parts": [{"text": HOSTILE}]}])
    agent.ask(code, HOSTILE)
    for ending in ("one", "two"):
        person.memory_remember(f"{HOSTILE} {ending}", key="hostile", tags=[LABEL])
    agent.memory_remember(f"Beware of {HOSTILE}", source="reflection")
    person.memory_recall(HOSTILE)
    return code, person.share(code).url
