"""Making, listing and revoking links, and opening one without an account."""

import socket
from hmac import compare_digest
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, func, select

from handoff.gateway.auth import projects
from handoff.gateway.base import paging
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import Forbidden, NotFound, RateLimited, StaleVersion, TooLarge
from handoff.gateway.base.models import SECOND, Request, say_time, to_time
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import citations, edits, preconditions, progress, records, storage
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import handoffs, readable, viewer
from handoff.gateway.sharing import links, tokens
from handoff.gateway.sharing.api import (
    LINK_LIST,
    LINK_OPEN,
    LINK_POST,
    LINK_WITHDRAW,
    REVOKE,
    SHARE,
    Ending,
    Link,
    LinkListRequest,
    Links,
    OpenRequest,
    PostRequest,
    RevokeRequest,
    Shared,
    SharedPacket,
    ShareRequest,
    WithdrawRequest,
)
from handoff.gateway.sharing.tables import LinkRow
from handoff.gateway.store.sql import Query, as_row, cached_query
from handoff.gateway.store.tables import HandoffRow, MemberRow, table_of

_links, _members = links.links, table_of(MemberRow)
MOST_ANONYMOUS_BYTES = 64 * 1024
_MOST_ANONYMOUS_LINKS = 5000

_ANONYMOUS = Query(lambda: select(func.count()).select_from(links.links).where(links.links.c.subject.is_(None)))


@handles(SHARE)
def share(write: Write, request: ShareRequest) -> Shared:
    row = records.find(write, request.handoff_id, request)
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    if write.settings.share_links == "off":
        raise Forbidden("Links are turned off here (share_links). Have the reader added to the project instead.")
    preconditions.require(write, row, request)
    if request.version not in (None, row.version):
        raise StaleVersion(
            f"{row.code} is at version {row.version} now. Read it, and share again.", version=row.version
        )
    packet = storage.load_packet(write, row)
    until = write.tx.now + int(request.expires_in * SECOND)
    dropped = citations.for_outsiders(packet)[1]
    shared = Shared(
        handoff_id=row.id,
        code=row.code,
        version=row.version,
        audience=audience(f"version {row.version} of {row.code}", until) + " Once the work ends, it says how and why.",
        ended=_ending(write, row),
        dropped_citations=dropped,
        expires_at=to_time(until),
    )
    if row.visibility == "private" or not row.approved:
        write.add_notice(f"Until now only you could read {row.code}.")
    if shared.ended:
        write.add_notice(f"{row.code} has ended ({row.state}), and the link says so first.")
    if dropped:
        write.add_notice(
            f"The link leaves out the citation of {citations.name_citations(dropped)}. "
            "What the packet took from there is shown."
        )
    if request.preview:
        write.record_read("read", row)
        shared.shown = _public_form_of(write, row, packet, row.version, write.tx.now, until)
        return shared
    token, link = links.add(write, row, request.expires_in, tells_reason=True)
    return addressed(write, shared, link, token)


@handles(REVOKE)
def revoke(write: Write, request: RevokeRequest) -> Links:
    """End links. A link is ended by its creator, the handoff's sender or a project admin."""
    row = records.find(write, request.handoff_id, request)
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    found = [link for link in links.of_handoff(write, row.id) if request.link_id in (None, link.id)]
    if request.link_id and not found:
        raise NotFound(f"{row.code} has no link in force with that id. List its links.", field="link_id")
    own = [link for link in found if write.caller.subject in (link.subject, row.author)]
    ending = found if projects.may(write, Scope.ADMIN, row.project_id) else own
    if found and not ending:
        raise Forbidden(f"Only its creator, the sender of {row.code} or a project admin may revoke a link.")
    if ending:
        which = "This link" if len(ending) == 1 else f"Each of {len(ending)} links"
        write.announce(request, evident=[f"{which} to {row.code} stops working for good, for everyone who has it."])
    if len(ending) < len(found):
        write.add_notice(f"{len(found) - len(ending)} made by others still work. Ask them, or a project admin.")
    if not found:
        write.record("revoke", row, {})
    for link in ending:
        links.end(write, link, admin_override=None if link in own else True)
    return Links(code=row.code, items=[describe(link, row.code) for link in ending])


@handles(LINK_LIST)
def list_links(call: Call, request: LinkListRequest) -> Links:
    filters = {"id": request.link_id}
    row = records.find(call, request.handoff_id, request) if request.handoff_id else None
    if row:
        filters["handoff_id"] = row.id
    elif request.project_id:
        filters["project_id"] = projects.named(call, request.project_id).project_id
    given = {name: value for name, value in filters.items() if value}
    limit = paging.page_size(request.limit, 50, call.settings)
    (before,) = paging.read_cursor(request.cursor, "k", paging.LAST)
    found = call.tx.tuples(_in_force(*given), **viewer(call), now=call.tx.now, before=before, limit=limit + 1, **given)
    page = [(as_row(LinkRow, values[:-1]), values[-1]) for values in found[:limit]]
    return Links(
        code=row.code if row else None,
        items=[describe(link, code) for link, code in page],
        next_cursor=paging.write_cursor("k", page[-1][0].seq) if len(found) > limit else None,
    )


@cached_query
def _in_force(*filters: str) -> Select[tuple[object, ...]]:
    still_a_member: list[ColumnElement[bool]] = [
        _members.c.subject == _links.c.subject,
        _members.c.project_id == _links.c.project_id,
        _members.c.created_at <= _links.c.created_at,
    ]
    return (
        select(_links, handoffs.c.code)
        .join_from(_links, handoffs, handoffs.c.id == _links.c.handoff_id)
        .where(readable(), select(_members.c.role).where(*still_a_member).exists())
        .where(_links.c.due_at > bindparam("now"), _links.c.seq < bindparam("before"))
        .where(*(_links.c[name] == bindparam(name) for name in filters))
        .order_by(_links.c.seq.desc())
        .limit(bindparam("limit"))
    )


def audience(what: str, until: int) -> str:
    return (
        f"Anyone who has the link can read {what}, without signing in, until {say_time(until)}. "
        "It shows that packet alone: no messages, results, later changes or anything else of the project."
    )


def public_form(packet: Packet, agent: str | None, version: int, shared_at: int, until: int) -> SharedPacket:
    """Return a packet as a link shows it. The assignee is a member, so a link does not name them."""
    fields: dict[str, Any] = vars(citations.for_outsiders(packet)[0]) | {"assignee": None, "visibility": "project"}
    return SharedPacket(
        **fields, source_agent=agent, version=version, shared_at=to_time(shared_at), expires_at=to_time(until)
    )


def _public_form_of(
    call: Call, row: HandoffRow, packet: Packet, version: int, shared_at: int, until: int
) -> SharedPacket:
    shown = public_form(packet, row.token_agent or row.claimed_agent, version, shared_at, until)
    status = row.status if row.state in (State.COMPLETED, State.SUPERSEDED) else shown.status
    return shown.model_copy(update={"save_intent": row.save_intent, "status": status, "ended": _ending(call, row)})


def _ending(call: Call, row: HandoffRow) -> Ending | None:
    """A successor was not shared, so only its state is told."""
    if row.state in LIVE:
        return None
    ending = Ending(state=State(row.state), at=to_time(row.updated_at))
    if row.successor_id:
        ending.successor_state = State(records.chain_end(call, row).state)
    elif row.state != State.EXPIRED:
        ending.reason = progress.describe(call, row, with_messages=False, with_artifacts=False).standing.reason
    return ending


def addressed(write: Write, shared: Shared, link: LinkRow, token: str) -> Shared:
    shared.link_id, shared.url_is_guessed = link.id, not write.settings.public_url
    write.add_notice(*shared.at(f"{_own_url(write.settings)}/s/{token}").notices)
    return shared


def describe(link: LinkRow, code: str | None = None) -> Link:
    return Link(
        link_id=link.id,
        handoff_id=link.handoff_id,
        code=code,
        project_id=link.project_id,
        version=link.version,
        created_by=link.subject,
        created_at=to_time(link.created_at),
        expires_at=to_time(link.due_at),
    )


def _own_url(settings: Settings) -> str:
    host = socket.gethostname() if settings.host in ("0.0.0.0", "::") else settings.host
    return settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"


@handles(LINK_OPEN)
def open_link(call: Call, request: OpenRequest) -> SharedPacket:
    link = links.by_token(call, request.token)
    if link is None or call.settings.share_links == "off":
        raise links.no_such_link()
    if link.packet is None:
        return _as_its_creator(call, link)
    if call.settings.share_links != "anonymous":
        raise links.no_such_link()
    call.record_read("link_read", link=link.id)
    return SharedPacket.model_validate_json(link.packet)


def _as_its_creator(call: Call, link: LinkRow) -> SharedPacket:
    """A link shows nothing that its creator could not share now. Joining the project again does not revive it."""
    assert link.subject and link.project_id and link.handoff_id and link.version
    creator = call.acting_as(Caller(link.subject, frozenset(Scope), call.caller.door))
    member = projects.find_member(call, link.project_id, link.subject)
    rows = records.matches(creator, link.handoff_id, Request())
    row = next((row for row in rows if row.id == link.handoff_id), None)
    if not (row and member and member.created_at <= link.created_at):
        raise links.no_such_link()
    packet = storage.load_packet(call, row, link.version)
    if not (projects.may(creator, Scope.HANDOFF_WRITE, row.project_id) and citations.may_read(creator, packet)):
        raise links.no_such_link()
    call.record_read("link_read", row, link=link.id, shown_version=link.version)
    shown = _public_form_of(creator, row, packet, link.version, link.created_at, link.due_at)
    if shown.ended and not link.tells_reason:
        shown.ended.reason = None
    return shown


@handles(LINK_POST)
def post(write: Write, request: PostRequest) -> Shared:
    if write.settings.share_links != "anonymous":
        raise Forbidden("This gateway takes no anonymous links (share_links). Use another, or an account on this one.")
    packet = edits.first_packet(request)
    if (size := len(storage.encode_packet(write, packet).encode())) > MOST_ANONYMOUS_BYTES:
        raise TooLarge(
            f"The packet is {size:,} bytes, and an anonymous link holds {MOST_ANONYMOUS_BYTES:,}. Shorten it."
        )
    key = tokens.new_revoke_key()
    token, link = links.add(write, None, request.expires_in, revoke_hash=tokens.hashed(key))
    if write.tx.value(_ANONYMOUS) > _MOST_ANONYMOUS_LINKS:
        raise RateLimited("This gateway holds as many anonymous links as it will. Try later.", retry_after=3600)
    shown = public_form(packet, request.source_agent, 1, link.created_at, link.due_at)
    shown.save_intent, shown.ended = request.save_intent, request.ended
    write.tx.update(LinkRow, link, packet=shown.model_dump_json(exclude_defaults=True))
    shared = Shared(
        audience=audience("this copy", link.due_at),
        dropped_citations=citations.for_outsiders(packet)[1],
        expires_at=to_time(link.due_at),
        ended=request.ended,
        revoke_key=key,
    )
    return addressed(write, shared, link, token)


@handles(LINK_WITHDRAW)
def withdraw(write: Write, request: WithdrawRequest) -> Links:
    link = links.by_id(write, request.link_id)
    if not (link and link.revoke_hash and compare_digest(link.revoke_hash, tokens.hashed(request.revoke_key))):
        raise links.no_such_link()
    links.end(write, link)
    return Links(items=[describe(link)])
