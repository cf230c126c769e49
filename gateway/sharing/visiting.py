"""What needs no account: opening a link, and making or ending an anonymous one."""

from hmac import compare_digest

from sqlalchemy import func, select

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Caller, Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import Forbidden, RateLimited, TooLarge
from handoff.gateway.handoffs import citing, contents, editing, references
from handoff.gateway.model import to_time
from handoff.gateway.request import Request
from handoff.gateway.sharing import links, publishing, tokens
from handoff.gateway.sharing.models import Links, OpenRequest, PostRequest, Shared, SharedPacket, WithdrawRequest
from handoff.gateway.sharing.tables import LinkRow
from handoff.gateway.store.sql import Query

MOST_ANONYMOUS_BYTES = 64 * 1024
_MOST_ANONYMOUS_LINKS = 5000

_ANONYMOUS = Query(lambda: select(func.count()).select_from(links.links).where(links.links.c.subject.is_(None)))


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
    creator = Call(call.tx, Caller(link.subject, frozenset(Scope), call.caller.door), call.settings, call.key, None)
    member = projects.find_member(call, link.project_id, link.subject)
    rows = references.matches(creator, link.handoff_id, Request())
    row = next((row for row in rows if row.id == link.handoff_id), None)
    if not (row and member and member.created_at <= link.created_at):
        raise links.no_such_link()
    packet = contents.load_packet(call, row, link.version)
    if not (projects.may(creator, Scope.HANDOFF_WRITE, row.project_id) and citing.may_read(creator, packet)):
        raise links.no_such_link()
    call.record_read("link_read", row, link=link.id, shown_version=link.version)
    return publishing.shown(packet, row.token_agent or row.claimed_agent, link.version, link.created_at, link.due_at)


def post(write: Write, request: PostRequest) -> Shared:
    if write.settings.share_links != "anonymous":
        raise Forbidden("This gateway takes no anonymous links (share_links). Use another, or an account on this one.")
    packet = editing.first_packet(request)
    if (size := len(contents.encode_packet(write, packet).encode())) > MOST_ANONYMOUS_BYTES:
        raise TooLarge(
            f"The packet is {size:,} bytes, and an anonymous link holds {MOST_ANONYMOUS_BYTES:,}. Shorten it."
        )
    key = tokens.new_revoke_key()
    token, link = links.add(write, None, request.expires_in, revoke_hash=tokens.hashed(key))
    if write.tx.value(_ANONYMOUS) > _MOST_ANONYMOUS_LINKS:
        raise RateLimited("This gateway holds as many anonymous links as it will. Try later.", retry_after=3600)
    shown = publishing.shown(packet, request.source_agent, 1, link.created_at, link.due_at)
    write.tx.update(LinkRow, link, packet=shown.model_dump_json(exclude_defaults=True))
    shared = Shared(
        audience=publishing.audience("this copy", link.due_at),
        dropped_citations=citing.for_outsiders(packet)[1],
        expires_at=to_time(link.due_at),
        revoke_key=key,
    )
    return publishing.addressed(write, shared, link, token)


def withdraw(write: Write, request: WithdrawRequest) -> Links:
    link = links.by_id(write, request.link_id)
    if not (link and link.revoke_hash and compare_digest(link.revoke_hash, tokens.hashed(request.revoke_key))):
        raise links.no_such_link()
    links.end(write, link)
    return Links(items=[publishing.describe(link)])
