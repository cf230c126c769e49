"""What is kept about a remote agent: its credential, what its card says, and whether it answers."""

from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.auth.agents.api import NOTE_CARD, CardReport, Remote
from handoff.gateway.auth.agents.presence import CONTACT_PRECISION, agents
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.json_input import dump_json, parse_json
from handoff.gateway.base.models import SECOND, Reply
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.store.sql import Query

_CARD_LIFETIME = 3600 * SECOND
_CARD_RETRY_DELAYS = 30
_PURPOSE = "agent credentials"
_CARD_PURPOSE = "agent cards"
_PUBLIC_CARD = "publicCard"
"""Where a stored extended card keeps the agent's public one."""

ALL = Query(lambda: select(agents).where(agents.c.subject.is_not(None)))
_BY_SUBJECT = Query(lambda: select(agents).where(agents.c.subject == bindparam("subject")))


def calling(call: Call) -> AgentRow | None:
    """The agent that a delivery acts for, unless it has been removed."""
    return call.tx.row(AgentRow, _BY_SUBJECT, subject=call.caller.subject)


def seal_credential(call: Call, credential: str, header: str | None) -> str:
    if header is None:
        header = "Authorization"
        credential = credential if " " in credential else f"Bearer {credential}"  # With a space, it names its scheme.
    return call.key.seal(_PURPOSE, f"{header}:{credential}".encode())


def address(call: Call, row: AgentRow) -> Remote:
    headers = {}
    if row.credentials:
        name, _, value = call.key.unseal(_PURPOSE, row.credentials).decode().partition(":")
        headers[name] = value
    return Remote(subject=row.subject or "", name=row.name, card_url=row.card_url or "", headers=headers)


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


def note_outcome(write: Write, row: AgentRow, error: str | None) -> None:
    now = write.tx.now
    if error:
        retry_at = now + int(_CARD_RETRY_DELAYS * write.settings.retry_delay * SECOND)
        write.tx.update(AgentRow, row, error=error, card_due_at=min(row.card_due_at or retry_at, retry_at))
    elif row.error or now - (row.contact_at or 0) > CONTACT_PRECISION:
        write.tx.update(AgentRow, row, error=None, contact_at=now, card_due_at=now if row.error else row.card_due_at)


@handles(NOTE_CARD)
def note_card(write: Write, report: CardReport) -> Reply:
    row = calling(write)
    if row and row.card_url == report.card_url:
        write.tx.update(AgentRow, row, card_due_at=write.tx.now + _CARD_LIFETIME)
        if report.error:
            note_outcome(write, row, report.error)
        else:
            card = report.model_dump_json(include={"description", "skills"})
            sealed = _seal_card(write, report)
            write.tx.update(AgentRow, row, card=card, full_card=sealed, error=None, contact_at=write.tx.now)
    return Reply()


def _seal_card(call: Call, report: CardReport) -> str | None:
    if report.full_card is None:
        return None
    both = report.full_card | ({_PUBLIC_CARD: report.public_card} if report.public_card else {})
    return call.key.seal(_CARD_PURPOSE, dump_json(both).encode())


def _open_card(call: Call, row: AgentRow) -> dict[str, Any] | None:
    return parse_json(call.key.unseal(_CARD_PURPOSE, row.full_card)) if row.full_card else None
