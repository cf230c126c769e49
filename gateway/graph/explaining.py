"""Chooses the handoffs that a question is about, and puts the answers together."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice

from sqlalchemy import bindparam

from handoff.gateway.access import projects
from handoff.gateway.call import Call
from handoff.gateway.errors import InvalidInput
from handoff.gateway.graph.answers import FINDERS
from handoff.gateway.graph.evidence import Evidence
from handoff.gateway.graph.models import QUESTIONS, Answer, ExplainRequest, Explanation, Question
from handoff.gateway.handoffs import records, references, searching
from handoff.gateway.handoffs.indexing import path_key
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.handoffs.requests import SearchRequest
from handoff.gateway.paging import page_size
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

MOST_HANDOFFS = 50
_MOST_OLDER_LIVE = 20

_SUBJECTS: Mapping[Question, str] = {
    "who": "who worked on this",
    "blockers": "any blocker",
    "files": "changed files",
    "tests": "any test run",
    "next": "what to do next",
}
_CHAIN = Query(
    lambda: (
        records.select_readable(handoffs.c.chain_id == bindparam("chain_id"))
        .order_by(handoffs.c.seq.desc())
        .limit(MOST_HANDOFFS + 1)
    )
)


def explain(call: Call, request: ExplainRequest) -> Explanation:
    if request.handoff_id and request.file:
        raise InvalidInput("Give a handoff or a file, not both.", field="file")
    limit = page_size(request.limit, 10, call.settings)
    file = request.file if request.file and path_key(request.file) else None  # "." is the whole project.
    named = references.find(call, request.handoff_id, request) if request.handoff_id else None
    if named:
        project_id: str | None = named.project_id
        rows = records.fetch(call, _CHAIN, chain_id=named.chain_id)
        rows, older = rows[:MOST_HANDOFFS], len(rows) > MOST_HANDOFFS
    else:
        project = projects.current(call, request)
        project_id = project.project_id if project else None
        rows, older = _newest(call, project_id, file)

    evidence = Evidence(call, rows, file)
    answers = [_answer(evidence, each, limit) for each in QUESTIONS if request.question in (None, each)]
    if older:
        call.notices.append(f"This was cut: only the newest {len(rows)} handoffs were read.")
    if evidence.cut:
        call.notices.append("This was cut: the oldest versions or moves of a handoff were not read.")
    if not rows:
        call.notices.append(f"No handoff that you can read {'changed that file' if file else 'is there'}.")
    call.record_read("read" if named else "search", named, operation="explain", found=len(rows))
    return Explanation(
        about="handoff" if named else "file" if file else "project",
        code=named.code if named else None,
        file=file,
        project_id=project_id,
        handoffs_read=len(rows),
        cut=older or evidence.cut or any(answer.cut for answer in answers),
        answers=answers,
    )


def _newest(call: Call, project_id: str | None, file: str | None) -> tuple[list[HandoffRow], bool]:
    """Live work counts however old it is. Work on a file goes on in successors that need not name the file again."""
    wanted = SearchRequest(project_id=project_id, file=file)
    rows, older = searching.newest_page(call, wanted, MOST_HANDOFFS)
    if older:
        rows += searching.newest_page(call, wanted.model_copy(update={"state": list(LIVE)}), _MOST_OLDER_LIVE)[0]
    if file:
        rows += [records.latest(call, row) for row in {row.chain_id: row for row in rows}.values()]
    return list({row.id: row for row in rows}.values()), older is not None


def _answer(evidence: Evidence, question: Question, limit: int) -> Answer:
    found = list(islice(FINDERS[question](evidence), limit + 1))
    items, cut = found[:limit], len(found) > limit
    if not items:
        summary = f"Nothing is known about {_SUBJECTS[question]}."
    elif question in ("tests", "blockers"):
        summary = ", ".join(f"{count} {status}" for status, count in Counter(i.status for i in items).items()) + "."
    else:
        summary = f"{len(items)} found, {'in order' if question == 'next' else 'the latest first'}."
    if cut:
        summary += " This was cut: raise `limit` to see more."
    return Answer(question=question, summary=summary, items=items, cut=cut)
