"""Lists and ranked search. Ranking is done here, over capped candidates, so both databases give the same order."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Text, bindparam, cast, literal, or_, select, union_all

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import keys_matching
from handoff.gateway.base.models import Request, resolve
from handoff.gateway.base.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.base.terms import query_terms
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import excerpts, external_ids, ids, records
from handoff.gateway.handoffs.api import LIST, SEARCH, Found, Hit, SearchRequest
from handoff.gateway.handoffs.indexing import (
    IS_UNINDEXED,
    UNINDEXED_SEQS,
    file_term,
    select_with_sizes,
    title_term,
    with_terms,
)
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.records import fetch, handoffs, header, readable, viewer
from handoff.gateway.store.search_index import HANDOFF_SEQ, INDEX, encode, has_all
from handoff.gateway.store.sql import any_of, cached_query, spread
from handoff.gateway.store.tables import HandoffRow

CANDIDATES_PER_TERM = 300
"""The newest matches of each term are ranked, with those that have every term. This bounds a search's cost."""

_CURRENT_PROJECT_WEIGHT = 1.5
_LIVE_WEIGHT = 1.1
_SUPERSEDED_WEIGHT = 0.7
_LENGTH_PENALTY = 0.3

_COLUMNS = {
    "agent": ("source_key", "target_key", "holder_key"),
    "source_agent": ("source_key",),
    "target_agent": ("target_key",),
    "name": ("name_key",),
}

_PASTED_IDS = ("remote_task_id", "message_id", "trace_id")

Shape = tuple[tuple[str, int], ...]
"""Which filters a query has, and how many values each: all that its SQL depends on."""


class _Match(NamedTuple):
    seq: int
    term_count: int
    project_id: str
    state: str


@handles(LIST)
@handles(SEARCH)
def search(call: Call, request: SearchRequest) -> Found:
    rows, cursor = find_page(call, request)
    hits = [Hit(**vars(header(row))) for row in rows]
    if rows and (terms := set(query_terms(request.query or ""))):
        for hit, match in zip(hits, excerpts.matches(call, rows, terms), strict=True):
            hit.matched = match
    return Found(items=hits, next_cursor=cursor)


def find_page(call: Call, request: SearchRequest) -> tuple[list[HandoffRow], str | None]:
    limit = page_size(request.limit, 20, call.settings)
    if request.query and request.query.strip():
        filters = _filters(call, request)
        (start,) = read_cursor(request.cursor, "r", 0)
        ranked = _rank(call, request, request.query.strip(), filters)
        page = ranked[start : start + limit]
        rows = (
            sorted(_newest(call, filters | {"seq": page}, LAST, limit), key=lambda row: page.index(row.seq))
            if page
            else []
        )
        cursor = write_cursor("r", start + limit) if len(ranked) > start + limit else None
    else:
        rows, cursor = newest_page(call, request, limit)
    call.record_read("search" if request.query else "list", found=len(rows))
    return rows, cursor


def newest_page(call: Call, request: SearchRequest, limit: int) -> tuple[list[HandoffRow], str | None]:
    (before,) = read_cursor(request.cursor, "n", LAST)
    rows = _newest(call, _filters(call, request), before, limit + 1)
    return rows[:limit], write_cursor("n", rows[limit - 1].changed_seq) if len(rows) > limit else None


def known_as(call: Call, outside_id: str, request: Request) -> list[HandoffRow]:
    """The handoffs that carry a remote task's id, a message's or a trace's."""
    return _carrying(call, outside_id, _filters(call, SearchRequest(project_id=request.project_id)), *_PASTED_IDS)


def _carrying(call: Call, given: str, filters: dict[str, list[Any]], *names: str) -> list[HandoffRow]:
    lookups = [{name: keys} for name in names if name not in filters and (keys := external_ids.keys(call, name, given))]
    return [row for lookup in lookups for row in _newest(call, filters | lookup, LAST, CANDIDATES_PER_TERM)]


def _filters(call: Call, request: SearchRequest) -> dict[str, list[Any]]:
    filters: dict[str, list[Any]] = {"state": sorted(set(request.state))} if request.state else {}
    for name in ("agent", "source_agent", "target_agent"):
        if agent := getattr(request, name):
            filters[name] = list(keys_matching(agent))
    for name in ("status", "thread_id"):
        if value := getattr(request, name):
            filters[name] = [value]
    for name in ("since", "until"):
        if (moment := getattr(request, name)) is not None:
            filters[name] = [resolve(moment, call.tx.now, ago=True)]
    for name in external_ids.FILTERS:
        if value := getattr(request, name):
            filters[name] = external_ids.keys(call, name, value)
    if request.name:
        filters["name"] = [ids.name_key(request.name)]
    if request.assignee:
        literal = re.sub("[/%_]", r"/\g<0>", ids.name_key(request.assignee) or "")
        filters["assignee"] = [*ids.person_keys(request.assignee), f"{literal}~%"]
    if request.project_id:
        filters["project_id"] = [projects.named(call, request.project_id).project_id]
    if request.file:
        term = file_term(request.file)
        seqs = [str(match.seq) for match, terms in _unindexed(call, filters) if term in terms]
        filters["file"] = [encode([term]), f",{','.join(seqs)},"]
    return filters


def _unindexed(call: Call, filters: dict[str, list[Any]]) -> list[tuple[_Match, set[str]]]:
    """Return the handoffs that the index has yet to catch up with, and the terms of each."""
    shape, parameters = _bind(filters)
    found = with_terms(call, call.tx.tuples(_unindexed_query(shape), **parameters, **viewer(call)))
    return [(_Match(row.seq, len(terms), row.project_id, row.state), terms) for row, terms in found]


def _bind(filters: dict[str, list[Any]]) -> tuple[Shape, dict[str, Any]]:
    shape = tuple((name, len(values)) for name, values in filters.items())
    return shape, {key: value for name, values in filters.items() for key, value in spread(name, values).items()}


def _conditions(shape: Shape) -> Iterator[ColumnElement[bool]]:
    yield readable()
    for name, count in shape:
        if name == "since":
            yield handoffs.c.updated_at >= bindparam("since0")
        elif name == "until":
            yield handoffs.c.updated_at < bindparam("until0")
        elif name == "assignee":
            key = handoffs.c.assignee_key
            yield or_(any_of(key, name, 2), key.like(bindparam("assignee2"), escape="/"))
        elif name in external_ids.FILTERS:
            yield handoffs.c.id.in_(external_ids.having(name, count).correlate(None))
        elif name == "file":
            indexed = select(HANDOFF_SEQ).where(has_all("file0")).correlate(None)
            yield handoffs.c.seq.in_(union_all(indexed, UNINDEXED_SEQS))
            listed = literal("%,") + cast(handoffs.c.seq, Text) + literal(",%")
            yield or_(~IS_UNINDEXED, bindparam("file1", type_=Text).like(listed))
        else:
            yield or_(*(any_of(handoffs.c[column], name, count) for column in _COLUMNS.get(name, (name,))))


@cached_query
def _newest_query(shape: Shape) -> Any:
    matching = select(handoffs).where(*_conditions(shape), handoffs.c.changed_seq < bindparam("before"))
    return matching.order_by(handoffs.c.changed_seq.desc()).limit(bindparam("limit"))


@cached_query
def _matches_query(shape: Shape) -> Any:
    return (
        select(*(handoffs.c[name] for name in _Match._fields))
        .join_from(INDEX, handoffs, handoffs.c.seq == HANDOFF_SEQ)
        .where(has_all("terms"), ~IS_UNINDEXED, *_conditions(shape))
        .order_by(INDEX.c.rowid.desc())
        .limit(CANDIDATES_PER_TERM)
    )


@cached_query
def _unindexed_query(shape: Shape) -> Any:
    return select_with_sizes().where(handoffs.c.seq.in_(UNINDEXED_SEQS), *_conditions(shape))


def _newest(call: Call, filters: dict[str, list[Any]], before: int, limit: int) -> list[HandoffRow]:
    shape, parameters = _bind(filters)
    return fetch(call, _newest_query(shape), **parameters, before=before, limit=limit)


def _rank(call: Call, request: SearchRequest, query: str, filters: dict[str, list[Any]]) -> list[int]:
    """Each term counts by its rarity, and twice in the name or goal. An exact id, code or name comes first."""
    shape, parameters = _bind(filters)
    unindexed = _unindexed(call, filters)

    def having(*terms: str) -> list[_Match]:
        found = call.tx.tuples(_matches_query(shape), **parameters, terms=encode(terms), **viewer(call))
        matches = [_Match(*values) for values in found] + [match for match, has in unindexed if has.issuperset(terms)]
        return sorted(matches, reverse=True)[:CANDIDATES_PER_TERM]

    terms = query_terms(query)
    anywhere = {term: matches for term in terms if (matches := having(term))}
    capped = any(len(matches) == CANDIDATES_PER_TERM for matches in anywhere.values())
    everywhere = having(*anywhere) if capped and len(anywhere) > 1 else []
    frequency = {term: _frequency(matches) for term, matches in anywhere.items()}
    total = sum(frequency.values())
    scores: Counter[_Match] = Counter()
    for term, matches in anywhere.items():
        rarity, in_title = math.log(1 + total / frequency[term]), having(title_term(term))
        for match in (*{*matches, *everywhere, *in_title}, *in_title):
            scores[match] += rarity  # type: ignore[assignment]

    project = projects.current(call, request)
    usual_length = max(1, sum(match.term_count for match in scores) / max(1, len(scores)))

    def weighed(match: _Match) -> tuple[float, int]:
        score = scores[match] / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * math.sqrt(match.term_count / usual_length))
        score *= _LIVE_WEIGHT if match.state in LIVE else _SUPERSEDED_WEIGHT if match.state == State.SUPERSEDED else 1
        here = project is not None and match.project_id == project.project_id
        return round(score * (_CURRENT_PROJECT_WEIGHT if here else 1), 9), match.seq

    exact = [row.seq for row in records.matches(call, query, request)]
    if exact:
        exact = [row.seq for row in _newest(call, filters | {"seq": exact}, LAST, len(exact))]
    exact += [row.seq for row in _carrying(call, query, filters, "task_id", *_PASTED_IDS)]
    held = [row.seq for row in _carrying(call, query, filters, "held_by")]  # Last: an agent's name may be any word.
    if not terms and not exact and not held:
        call.add_notice("The query holds no word that can be searched for. Leave it out to list the newest.")
    return list(dict.fromkeys([*exact, *(match.seq for match in sorted(scores, key=weighed, reverse=True)), *held]))


def _frequency(matches: list[_Match]) -> float:
    """How many handoffs have the term. Past the cap it is judged by how densely the newest matches lie."""
    if len(matches) < CANDIDATES_PER_TERM:
        return len(matches)
    return len(matches) * matches[0].seq / (matches[0].seq - matches[-1].seq + 1)
