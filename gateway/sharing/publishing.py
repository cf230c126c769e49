"""What members do with links: make, list and revoke them."""

import socket
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, select

from handoff.gateway import paging
from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import Forbidden, NotFound, StaleVersion
from handoff.gateway.handoffs import citing, contents, references
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import handoffs, readable
from handoff.gateway.model import SECOND, say_time, to_time
from handoff.gateway.settings import Settings
from handoff.gateway.sharing import links
from handoff.gateway.sharing.models import (
    Link,
    LinkListRequest,
    Links,
    RevokeRequest,
    Shared,
    SharedPacket,
    ShareRequest,
)
from handoff.gateway.sharing.tables import LinkRow
from handoff.gateway.store.sql import as_row, cached_query
from handoff.gateway.store.tables import MemberRow, table_of

_links, _members = links.links, table_of(MemberRow)


def share(write: Write, request: ShareRequest) -> Shared:
    row = references.find(write, request.handoff_id, request)
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    if write.settings.share_links == "off":
        raise Forbidden("Links are turned off here (share_links). Have the reader added to the project instead.")
    if request.version not in (None, row.version):
        raise StaleVersion(
            f"{row.code} is at version {row.version} now. Read it, and share again.", version=row.version
        )
    packet = contents.load_packet(write, row)
    until = write.tx.now + int(request.expires_in * SECOND)
    dropped = citing.for_outsiders(packet)[1]
    shared = Shared(
        handoff_id=row.id,
        code=row.code,
        version=row.version,
        audience=audience(f"version {row.version} of {row.code}", until),
        dropped_citations=dropped,
        expires_at=to_time(until),
    )
    if row.visibility == "private" or not row.approved:
        write.notices.append(f"Until now only you could read {row.code}.")
    if dropped:
        write.notices.append(
            f"The link leaves out the citation of {citing.said(dropped)}. What the packet took from there is shown."
        )
    if request.preview:
        write.record_read("read", row)
        shared.shown = shown(packet, row.token_agent or row.claimed_agent, row.version, write.tx.now, until)
        return shared
    token, link = links.add(write, row, request.expires_in)
    return addressed(write, shared, link, token)


def revoke(write: Write, request: RevokeRequest) -> Links:
    """A link is ended by its creator, the handoff's sender or a project admin."""
    row = references.find(write, request.handoff_id, request)
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    found = [link for link in links.of_handoff(write, row.id) if request.link_id in (None, link.id)]
    if request.link_id and not found:
        raise NotFound(f"{row.code} has no link in force with that id. List its links.", field="link_id")
    own = [link for link in found if write.caller.subject in (link.subject, row.author)]
    ending = found if projects.may(write, Scope.ADMIN, row.project_id) else own
    if found and not ending:
        raise Forbidden(f"Only its creator, the sender of {row.code} or a project admin may revoke a link.")
    if len(ending) < len(found):
        write.notices.append(f"{len(found) - len(ending)} made by others still work. Ask them, or a project admin.")
    if not found:
        write.record("revoke", row, {})
    for link in ending:
        links.end(write, link, admin_override=None if link in own else True)
    return Links(code=row.code, items=[describe(link, row.code) for link in ending])


def list_links(call: Call, request: LinkListRequest) -> Links:
    filters = {"id": request.link_id}
    row = references.find(call, request.handoff_id, request) if request.handoff_id else None
    if row:
        filters["handoff_id"] = row.id
    elif request.project_id:
        filters["project_id"] = projects.named(call, request.project_id).project_id
    given = {name: value for name, value in filters.items() if value}
    limit = paging.page_size(request.limit, 50, call.settings)
    (before,) = paging.read_cursor(request.cursor, "k", paging.LAST)
    found = call.tx.tuples(
        _in_force(*given), subject=call.caller.subject, now=call.tx.now, before=before, limit=limit + 1, **given
    )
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


def shown(packet: Packet, agent: str | None, version: int, shared_at: int, until: int) -> SharedPacket:
    """The assignee is a member, so a link does not name them."""
    fields: dict[str, Any] = vars(citing.for_outsiders(packet)[0]) | {"assignee": None, "visibility": "project"}
    return SharedPacket(
        **fields, source_agent=agent, version=version, shared_at=to_time(shared_at), expires_at=to_time(until)
    )


def addressed(write: Write, shared: Shared, link: LinkRow, token: str) -> Shared:
    shared.link_id, shared.url_is_guessed = link.id, not write.settings.public_url
    write.notices += shared.at(f"{_own_url(write.settings)}/s/{token}").notices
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
