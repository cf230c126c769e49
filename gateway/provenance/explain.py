"""Answering the five questions about past work."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from sqlalchemy import bindparam

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.paging import page_size
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import records, search
from handoff.gateway.handoffs.api import SearchRequest
from handoff.gateway.handoffs.indexing import file_term, file_terms, path_key
from handoff.gateway.handoffs.lifecycle import LIVE, Action, State
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.provenance.api import EXPLAIN, QUESTIONS, Answer, ExplainRequest, Explanation, Finding, Question
from handoff.gateway.provenance.evidence import (
    STOPS,
    WORK,
    Evidence,
    PacketItem,
    RecordedMove,
    TestResult,
    runs_in,
    spaced,
)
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
_UNFINISHED = (State.FAILED, State.EXPIRED, State.DECLINED)
_STOPPED_WITHOUT_WORDS: Mapping[str, str] = {
    Action.ASK: "The holder asked a question.",
    Action.FAIL: "The holder gave up.",
    Action.DECLINE: "The work was declined.",
    Action.LAPSE: "The holder's lease lapsed.",
    Action.GIVE_UP: "The lease lapsed too many times.",
    Action.EXPIRE: "Nobody acted in time.",
}
_OUTCOME_ORDER = {"failed": 0, "passed": 1, "unclear": 2}
_ENDINGS: Mapping[str, str] = {
    State.COMPLETED: "Nothing: the work was completed.",
    State.CANCELLED: "Nothing: the work was cancelled.",
    State.SUPERSEDED: "The work was passed on, to a handoff that was deleted or that you cannot read.",
}


@handles(EXPLAIN)
def explain(call: Call, request: ExplainRequest) -> Explanation:
    if request.handoff_id and request.file:
        raise InvalidInput("Give a handoff or a file, not both.", field="file")
    limit = page_size(request.limit, 10, call.settings)
    file = request.file if request.file and path_key(request.file) else None  # "." is the whole project.
    named = records.find(call, request.handoff_id, request) if request.handoff_id else None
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
        call.add_notice(f"This was cut: only the newest {len(rows)} handoffs were read.")
    if evidence.cut:
        call.add_notice("This was cut: the oldest versions or moves of a handoff were not read.")
    if not rows:
        call.add_notice(f"No handoff that you can read {'changed that file' if file else 'is there'}.")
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
    rows, older = search.newest_page(call, wanted, MOST_HANDOFFS)
    if older:
        rows += search.newest_page(call, wanted.model_copy(update={"state": list(LIVE)}), _MOST_OLDER_LIVE)[0]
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


# The five questions. Each function gives its findings, the most useful first.


def who(evidence: Evidence) -> Iterator[Finding]:
    seen = set()
    rows = {row.id for row in evidence.rows if evidence.file is None or _changed(evidence, row)}
    for move in evidence.moves:
        action, actor = move.event.action, move.by
        works = actor and move.row.id in rows and action in ("create", *WORK)
        if actor and works and (key := (actor.subject, agent_key(actor.agent))) not in seen:
            seen.add(key)
            field = {"create": "created_by", "update": "version"}.get(action, "holder")
            yield move.finding(field, str(actor), action, move.row.goal)


def blockers(evidence: Evidence) -> Iterator[Finding]:
    """Find what blocked the work. `open` ones are in the newest packet of live work. Any other is `earlier`, cleared or
    not."""
    found: list[tuple[bool, int, Finding | RecordedMove]] = []
    for row in evidence.rows:
        newest, *older = evidence.versions[row.id]
        entries = [(entry, row.state in LIVE) for entry in evidence.entries(row, "blockers")]
        entries += [
            (PacketItem(version, "blockers", place), False)
            for version in reversed(older)
            for place, blocker in enumerate(version.packet.blockers)
            if blocker not in newest.packet.blockers
        ]
        listed = set()
        for entry, is_open in entries:
            blocker = entry.version.packet.blockers[entry.place]
            if blocker.text not in listed:
                listed.add(blocker.text)
                found.append((is_open, entry.version.seq, entry.finding(blocker.text, _age(is_open), blocker.unblock)))
        if row.status == "blocked" and row.state in LIVE and not newest.packet.blockers:
            found.append(
                (True, newest.seq, newest.finding("status", "It is marked as blocked, with no cause.", "open"))
            )
    found += [(_unanswered(evidence, m), m.event.seq, m) for m in evidence.moves if m.event.action in STOPS]

    seen = set()
    for is_open, _, each in sorted(found, key=lambda item: item[:2], reverse=True):
        finding = _stop(evidence, each, is_open) if isinstance(each, RecordedMove) else each
        if finding and (key := (finding.source.project_id, spaced(finding.text).casefold())) not in seen:
            seen.add(key)
            yield finding


def files(evidence: Evidence) -> Iterator[Finding]:
    seen = set()
    entries = [entry for row in evidence.rows for entry in _changed(evidence, row)]
    for entry in sorted(entries, key=lambda entry: -entry.version.seq):
        file = entry.version.packet.changed_files[entry.place]
        if (key := (entry.version.row.project_id, path_key(file.path))) not in seen:
            seen.add(key)
            status = None if file.committed is None else "committed" if file.committed else "uncommitted"
            yield entry.finding(file.path, status, file.intent)


def tests(evidence: Evidence) -> Iterator[Finding]:
    """Find which tests passed and failed. Only the last result of each test counts. Failures come first, so that no
    limit hides one behind passes."""
    runs: list[tuple[PacketItem, TestResult]] = []
    for row in evidence.rows:
        entries = {field: evidence.entries(row, field) for field in ("commands_run", "validation")}
        runs += [(entries[run.field][run.place], run) for run in runs_in(evidence.packet(row))]
    last = {
        (entry.version.row.project_id, run.name.strip("`").casefold()): (entry, run)
        for entry, run in sorted(runs, key=lambda each: (bool(each[1].result), each[0].version.seq))
    }
    for entry, run in sorted(last.values(), key=lambda each: (_OUTCOME_ORDER[each[1].outcome], -each[0].version.seq)):
        yield entry.finding(run.name, run.outcome, run.result)


def next_steps(evidence: Evidence) -> Iterator[Finding]:
    """Find what is left to do from the end of each chain, live work first: a predecessor's steps were the plan before
    it was passed on."""
    retried = {row.retry_of_id for row in evidence.rows}
    ends = {row.chain_id: row for row in sorted(evidence.rows, key=lambda row: row.seq)}
    rows = [row for row in ends.values() if row.id not in retried]
    rows.sort(key=lambda row: (row.state not in LIVE, -row.changed_seq))
    steps = (finding for row in rows for finding in _steps(evidence, row))
    if first := next(steps, None):
        yield first
        yield from steps
    elif rows:
        row = rows[0]
        ending = (move for move in evidence.moves if move.row is row and move.event.to_state == row.state)
        cited = next(ending, None) or evidence.versions[row.id][0]  # Retention may have pruned the move.
        yield cited.finding("state", _ENDINGS[row.state], row.state)


def _steps(evidence: Evidence, row: HandoffRow) -> Iterator[Finding]:
    newest = evidence.versions[row.id][0]
    done = {spaced(text).casefold() for text in newest.packet.completed}
    steps = [
        (entry, step)
        for entry, step in zip(evidence.entries(row, "next_steps"), newest.packet.next_steps, strict=True)
        if spaced(step).casefold() not in done
    ]
    if row.state == State.COMPLETED:  # Only steps that came with the result are follow-ups; the rest led to it.
        steps = [(entry, step) for entry, step in steps if entry.version.seq == row.changed_seq - 1 != row.seq]
    elif row.state not in (*LIVE, *_UNFINISHED):
        return
    for move in evidence.moves if row.state == State.WAITING else ():
        if move.row is row and _unanswered(evidence, move):
            yield move.finding("question", "Answer the holder's question.", row.state, evidence.words_of(move))
    for entry, step in steps:
        yield entry.finding(step, row.state)
    if not steps and row.state != State.COMPLETED:
        yield newest.finding("goal", newest.packet.goal, row.state, "No next step is recorded, so this is its goal.")


def _changed(evidence: Evidence, row: HandoffRow) -> list[PacketItem]:
    entries = evidence.entries(row, "changed_files")
    if evidence.file is None:
        return entries
    term, changed = file_term(evidence.file), evidence.packet(row).changed_files
    return [entry for entry, file in zip(entries, changed, strict=True) if term in file_terms(file.path)]


def _unanswered(evidence: Evidence, move: RecordedMove) -> bool:
    if move.event.action != Action.ASK or move.row.state != State.WAITING:
        return False
    return move is next(each for each in evidence.moves if each.row is move.row and each.event.action == Action.ASK)


def _stop(evidence: Evidence, move: RecordedMove, is_open: bool) -> Finding | None:
    plain = _STOPPED_WITHOUT_WORDS.get(move.event.action)
    if words := evidence.words_of(move):
        return move.finding("messages", words, _age(is_open), plain or "The holder released the work.")
    return move.finding("state", plain, _age(is_open)) if plain else None


def _age(is_open: bool) -> str:
    return "open" if is_open else "earlier"


FINDERS: Mapping[Question, Callable[[Evidence], Iterator[Finding]]] = {
    "who": who,
    "blockers": blockers,
    "files": files,
    "tests": tests,
    "next": next_steps,
}
