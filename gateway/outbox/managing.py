"""Webhooks, and the outbox as people see it."""

import base64
import secrets
from typing import Any

from sqlalchemy import bindparam, exists, or_, select

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Role, Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.destinations import check_url
from handoff.gateway.errors import NotFound, TooLarge
from handoff.gateway.handoffs.records import handoffs, readable
from handoff.gateway.model import to_time
from handoff.gateway.outbox import models, records
from handoff.gateway.outbox.models import Destination, Kind, Subscription, Subscriptions
from handoff.gateway.outbox.records import DEAD, DONE, UNSENT, subscriptions
from handoff.gateway.outbox.tables import SubscriptionRow
from handoff.gateway.paging import page_size, read_cursor, write_cursor
from handoff.gateway.request import Request
from handoff.gateway.store.sql import Query, cached_query
from handoff.gateway.store.tables import MemberRow, table_of

_MOST_WEBHOOKS = 20

_sub, _members = subscriptions.c, table_of(MemberRow)
_is_webhook = _sub.handoff_id.is_(None)
_is_failing = or_(_sub.state == DEAD, _sub.attempts > 0)
_FILTERS = {
    "project_id": _sub.project_id == bindparam("project_id"),
    "id": _sub.id == bindparam("id"),
    "webhooks": _is_webhook,
    "failing": _is_failing,
    "behind": or_(_is_failing, UNSENT > 0),
}
_BACKLOG = Query(lambda: select(UNSENT).select_from(subscriptions).where(_sub.id == bindparam("id")))


def add_webhook(write: Write, request: models.WebhookRequest) -> models.NewWebhook:
    project_id = projects.destination(write, request, must_choose=True).project_id
    projects.require(write, Scope.ADMIN, project_id)
    check_url(request.url, write.settings)
    if len(visible(write, "webhooks", project_id=project_id)) >= _MOST_WEBHOOKS:
        raise TooLarge(f"Project {project_id} has {_MOST_WEBHOOKS} webhooks, which is the limit. Remove one.")
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    destination = Destination(url=request.url, token=secret)
    row = records.add(write, destination, kind=Kind.WEBHOOK, project_id=project_id, cursor=write.tx.last_seq)
    write.record("webhook_add", None, {"subscription_id": row.id}, project_id=project_id)
    return models.NewWebhook(
        webhook_id=row.id, project_id=project_id, origin=records.origin(destination), secret=secret
    )


def remove_webhook(write: Write, request: models.AboutWebhook) -> models.Webhook:
    found = visible(write, "webhooks", project_id=_named(write, request), id=request.webhook_id)
    if not found:
        raise NotFound("No webhook in your projects has that id. `webhook list` shows them.")
    (row,) = found
    projects.require(write, Scope.ADMIN, row.project_id)
    records.erase(write, row.id)
    write.record("webhook_remove", None, {"subscription_id": row.id}, project_id=row.project_id)
    origin = records.origin(records.destination_of(write, row))
    return models.Webhook(webhook_id=row.id, project_id=row.project_id, origin=origin)


def list_webhooks(call: Call, request: models.OutboxRequest) -> Subscriptions:
    return _page(call, request, "webhooks")


def list_outbox(call: Call, request: models.OutboxRequest) -> Subscriptions:
    return _page(call, request, "behind")


def retry(write: Write, request: models.RetryRequest) -> Subscriptions:
    """A writer retries their own; a project admin, anyone's."""
    if project_id := _named(write, request):
        projects.require(write, Scope.HANDOFF_WRITE, project_id)

    def needs(row: SubscriptionRow) -> Scope:
        return Scope.HANDOFF_WRITE if row.handoff_id and row.subject == write.caller.subject else Scope.ADMIN

    if request.subscription_id:
        rows = visible(write, project_id=project_id, id=request.subscription_id)
        if not rows:
            raise NotFound("Nothing in your outbox has that id. `outbox list` shows what is there.")
        projects.require(write, needs(rows[0]), rows[0].project_id)
    else:
        failing = visible(write, "failing", project_id=project_id)
        rows = [row for row in failing if projects.may(write, needs(row), row.project_id)]
    for row in rows:
        records.revive(write, row)
    for each in sorted({project_id} if project_id else {row.project_id for row in rows}):
        retried = [row.id for row in rows if row.project_id == each]
        write.record("outbox_retry", None, {"subscription_ids": retried}, project_id=each)
    return Subscriptions(project_id=project_id, items=[_describe(write, row) for row in rows])


def _page(call: Call, request: models.OutboxRequest, which: str) -> Subscriptions:
    limit, (after,) = page_size(request.limit, 50, call.settings), read_cursor(request.cursor, "o", 0)
    project_id = _named(call, request)
    rows = visible(call, which, after=after, limit=limit + 1, project_id=project_id)
    return Subscriptions(
        project_id=project_id,
        items=[_describe(call, row) for row in rows[:limit]],
        next_cursor=write_cursor("o", rows[limit - 1].seq) if len(rows) > limit else None,
    )


def _named(call: Call, request: Request) -> str | None:
    return projects.named(call, request.project_id).project_id if request.project_id else None


def visible(call: Call, *which: str, after: int = 0, limit: int = 2**31, **equal: str | None) -> list[SubscriptionRow]:
    given = {name: value for name, value in equal.items() if value is not None}
    query = _listing((*which, *given), Scope.ADMIN in call.caller.scopes)
    return call.tx.rows(SubscriptionRow, query, subject=call.caller.subject, after=after, limit=limit, **given)


@cached_query
def _listing(filters: tuple[str, ...], as_admin: bool) -> Any:
    """Members see webhooks and their own push configs. An admin also sees those of handoffs that they can read."""
    allowed = _sub.subject == bindparam("subject")
    if as_admin:
        allowed |= _sub.project_id.in_(projects.CALLERS_PROJECTS.where(_members.c.role == Role.ADMIN))
    is_shown = or_(_is_webhook, allowed & exists().where(handoffs.c.id == _sub.handoff_id, readable()))
    return (
        select(subscriptions)
        .where(_sub.project_id.in_(projects.CALLERS_PROJECTS), is_shown, _sub.state != DONE)
        .where(_sub.seq > bindparam("after"), *(_FILTERS[name] for name in filters))
        .order_by(_sub.seq)
        .limit(bindparam("limit", type_=_sub.seq.type))
    )


def _describe(call: Call, row: SubscriptionRow) -> Subscription:
    backlog = call.tx.value(_BACKLOG, id=row.id)
    state = records.condition(row.state, row.attempts, backlog)
    return Subscription(
        subscription_id=row.id,
        kind=Kind(row.kind),
        project_id=row.project_id,
        handoff_id=row.handoff_id,
        origin=records.origin(records.destination_of(call, row)),
        created_by=row.subject,
        created_at=to_time(row.created_at),
        state=state,
        backlog=backlog,
        attempts=row.attempts,
        next_attempt_at=to_time(row.due_at) if state == "retrying" and not row.lease else None,
        last_error=row.last_error,
    )
