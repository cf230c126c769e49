"""What is kept about a remote agent: where it is, what its card says, and whether it answers."""

from typing import Any
from urllib.parse import quote

from sqlalchemy import bindparam, select

from handoff.gateway.auth.agents import credentials, instances
from handoff.gateway.auth.agents.api import NOTE_CARD, CardReport, Named, Remote
from handoff.gateway.auth.agents.instances import Instance
from handoff.gateway.auth.agents.presence import CONTACT_PRECISION, agents
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.json_input import dump_json, parse_json
from handoff.gateway.base.models import SECOND, Reply
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.store.sql import Query

_CARD_LIFETIME = 3600 * SECOND
_CARD_RETRY_DELAYS = 30
_OF_ONE_INSTANCE = ("supportedInterfaces", "capabilities")
_CARD_PURPOSE = "agent cards"
_PUBLIC_CARD = "publicCard"
"""Where a stored extended card keeps the agent's public one."""

ALL = Query(lambda: select(agents).where(agents.c.subject.is_not(None)))
_BY_SUBJECT = Query(lambda: select(agents).where(agents.c.subject == bindparam("subject")))


def calling(call: Call) -> AgentRow | None:
    """The agent that a delivery acts for, unless it has been removed."""
    return call.tx.row(AgentRow, _BY_SUBJECT, subject=call.caller.subject)


def address(call: Call, row: AgentRow, instance: Instance) -> Remote:
    return Remote(
        subject=row.subject or "",
        name=row.name,
        card_url=instance.card_url,
        headers=credentials.headers(call, row),
        oauth=credentials.oauth_client(call, row),
        confirmed_urls=confirmed_urls(row),
        named=instance.named,
        terms=_terms(call, row),
    )


def _terms(call: Call, row: AgentRow) -> str:
    return call.key.digest("card terms", dump_json([row.credentials, row.oauth, row.confirmed_urls]))


def confirmed_urls(row: AgentRow) -> list[str]:
    return list(parse_json(row.confirmed_urls)) if row.confirmed_urls else []


def caller_audience(row: AgentRow) -> str:
    """Neither a card nor an admin chooses it, or one agent could be given tokens that another accepts."""
    return f"urn:handoff:agent:{quote(row.project_id, safe='')}:{quote(row.key, safe='')}"


def card_of(call: Call, row: AgentRow, instance: Instance) -> dict[str, Any] | None:
    """Return the agent's card with this instance's endpoint, or None if that should be read again."""
    card = full_card(call, row) if instance.endpoint else None
    return card and card | parse_json(call.key.unseal(_CARD_PURPOSE, instance.endpoint or ""))


def full_card(call: Call, row: AgentRow) -> dict[str, Any] | None:
    """Return a remote agent's own card as A2A 1.0 JSON, or None if it has not been read yet.

    Its interfaces may hold keys, so show them to nobody.
    """
    card = _open_card(call, row)
    return card and {name: value for name, value in card.items() if name != _PUBLIC_CARD}


def public_card(call: Call, row: AgentRow) -> dict[str, Any] | None:
    """Return the same, without what only the agent's extended card says."""
    card = _open_card(call, row)
    return card and card.get(_PUBLIC_CARD, card)


def note_outcome(write: Write, row: AgentRow, instance_id: str | None, error: str | None) -> None:
    now, listed = write.tx.now, instances.of(row)
    if not (instance := instances.find(listed, instance_id)):
        return
    if error:
        instance.error, instance.endpoint, retry_at = error, None, _retry_time(write)
        instances.save(write, row, listed, card_due_at=min(row.card_due_at or retry_at, retry_at))
    elif instance.error or abs(now - (instance.contact_at or 0)) > CONTACT_PRECISION:  # A clock may be reset.
        due_at = now if instance.error else row.card_due_at
        instance.error, instance.contact_at = None, now
        instances.save(write, row, listed, card_due_at=due_at)


@handles(NOTE_CARD)
def note_card(write: Write, report: CardReport) -> Reply:
    row = calling(write)
    listed = instances.of(row) if row else []
    instance = next((each for each in listed if each.card_url == report.card_url), None)
    # A card that was checked for another credential says nothing of this one. The change has it read again.
    if not (row and instance and report.terms == _terms(write, row)):
        return Reply()
    instance.error, instance.endpoint, changes = report.error, None, {}
    if not report.error:
        instance.contact_at, instance.named = write.tx.now, _still_named(row, instance.named, report.named)
        if card := report.full_card:
            own = {name: card.get(name, {}) for name in _OF_ONE_INSTANCE}
            instance.endpoint = write.key.seal(_CARD_PURPOSE, dump_json(own).encode())
        if not row.full_card or instance is next(each for each in listed if not each.error):
            profile = report.model_dump_json(include={"description", "skills"})
            changes = {"card": profile, "full_card": _seal_card(write, report)}
    due_at = _retry_time(write) if any(each.error for each in listed) else write.tx.now + _CARD_LIFETIME
    instances.save(write, row, listed, card_due_at=due_at, **changes)
    return Reply()


def _still_named(row: AgentRow, before: Named | None, now: Named | None) -> Named | None:
    """An origin that needed an admin's word goes on needing it, so that the admin can take it back."""
    if not (before and now and (row.credentials or row.oauth)):
        return now or before
    return Named(origins=[each for each in before.origins if each in now.origins], token_urls=now.token_urls)


def _retry_time(call: Call) -> int:
    return call.tx.now + int(_CARD_RETRY_DELAYS * call.settings.retry_delay * SECOND)


def _seal_card(call: Call, report: CardReport) -> str | None:
    if report.full_card is None:
        return None
    both = report.full_card | ({_PUBLIC_CARD: report.public_card} if report.public_card else {})
    return call.key.seal(_CARD_PURPOSE, dump_json(both).encode())


def _open_card(call: Call, row: AgentRow) -> dict[str, Any] | None:
    return parse_json(call.key.unseal(_CARD_PURPOSE, row.full_card)) if row.full_card else None
