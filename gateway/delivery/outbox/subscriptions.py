"""Webhooks, push configs, and the outbox as people see it."""

import base64
import re
import secrets
from typing import Any

from sqlalchemy import bindparam, exists, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.base.caller import Role, Scope
from handoff.gateway.base.destinations import check_url
from handoff.gateway.base.errors import NotFound, TooLarge
from handoff.gateway.base.models import Reply, Request, to_time
from handoff.gateway.base.paging import page_size, read_cursor, write_cursor
from handoff.gateway.delivery.outbox import api as outbox
from handoff.gateway.delivery.outbox import records
from handoff.gateway.delivery.outbox.api import (
    OUTBOX_LIST,
    OUTBOX_RETRY,
    PUSH_DELETE,
    PUSH_LIST,
    PUSH_SET,
    WEBHOOK_ADD,
    WEBHOOK_LIST,
    WEBHOOK_REMOVE,
    AboutPush,
    Destination,
    PushConfig,
    PushConfigs,
    PushRequest,
    Subscription,
    SubscriptionKind,
    Subscriptions,
)
from handoff.gateway.delivery.outbox.records import DEAD, DONE, UNSENT, subscriptions
from handoff.gateway.delivery.outbox.tables import SubscriptionRow
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.records import chain_end, find, handoffs, readable, viewer
from handoff.gateway.store.sql import Query, cached_query
from handoff.gateway.store.tables import HandoffRow, MemberRow, table_of

_MOST_WEBHOOKS = 20
_CHAT_HOSTS = re.compile(r"https://(?:(?P<slack>hooks\.slack\.com)|(?P<teams>.+\.api\.powerplatform\.com))(?::443)?$")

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
_MOST_FOR_A_TASK = 20

_OWN = Query(
    lambda: (
        select(subscriptions)
        .where(subscriptions.c.handoff_id == bindparam("handoff_id"), subscriptions.c.subject == bindparam("subject"))
        .order_by(subscriptions.c.seq)
    )
)


@handles(WEBHOOK_ADD)
def add_webhook(write: Write, request: outbox.WebhookRequest) -> outbox.NewWebhook:
    project_id = projects.destination(write, request, must_choose=True).project_id
    projects.require(write, Scope.ADMIN, project_id)
    check_url(request.url, write.settings)
    if len(visible(write, "webhooks", project_id=project_id)) >= _MOST_WEBHOOKS:
        raise TooLarge(f"Project {project_id} has {_MOST_WEBHOOKS} webhooks, which is the limit. Remove one.")
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    destination = Destination(url=request.url, token=secret, format=request.format, name=request.name or None)
    row = records.add(
        write,
        destination,
        kind=SubscriptionKind.WEBHOOK,
        project_id=project_id,
        cursor=write.tx.last_seq,
        token_id=None,
    )
    service = _CHAT_HOSTS.match(records.origin(destination))
    if service and service.lastgroup != request.format:
        write.add_notice(f"That host takes only the format `{service.lastgroup}`. Remove this, and add it with that.")
    write.record("webhook_add", None, {"subscription_id": row.id}, project_id=project_id)
    return outbox.NewWebhook(
        webhook_id=row.id,
        project_id=project_id,
        origin=records.origin(destination),
        format=request.format,
        secret=secret,
    )


@handles(WEBHOOK_REMOVE)
def remove_webhook(write: Write, request: outbox.AboutWebhook) -> outbox.Webhook:
    found = visible(write, "webhooks", project_id=_named(write, request), id=request.webhook_id)
    if not found:
        raise NotFound("No webhook in your projects has that id. `webhook list` shows them.")
    (row,) = found
    projects.require(write, Scope.ADMIN, row.project_id)
    to, unsent = records.destination_of(write, row), write.tx.value(_BACKLOG, id=row.id)
    lost = [f"Up to {unsent} event(s) that it has not delivered are dropped."] if unsent else []
    removed = f"The webhook “{to.name or row.id}” to {records.origin(to)} is removed for good."
    write.announce(request, lost, evident=[removed])
    records.erase(write, row.id)
    write.record("webhook_remove", None, {"subscription_id": row.id}, project_id=row.project_id)
    return outbox.Webhook(webhook_id=row.id, project_id=row.project_id, origin=records.origin(to), format=to.format)


@handles(WEBHOOK_LIST)
def list_webhooks(call: Call, request: outbox.OutboxRequest) -> Subscriptions:
    return _page(call, request, "webhooks")


@handles(OUTBOX_LIST)
def list_outbox(call: Call, request: outbox.OutboxRequest) -> Subscriptions:
    return _page(call, request, "behind")


@handles(OUTBOX_RETRY)
def retry(write: Write, request: outbox.RetryRequest) -> Subscriptions:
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


def _page(call: Call, request: outbox.OutboxRequest, which: str) -> Subscriptions:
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
    return call.tx.rows(SubscriptionRow, query, **viewer(call), after=after, limit=limit, **given)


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
    to = records.destination_of(call, row)
    return Subscription(
        subscription_id=row.id,
        kind=SubscriptionKind(row.kind),
        project_id=row.project_id,
        handoff_id=row.handoff_id,
        origin=records.origin(to),
        format=None if row.handoff_id else to.format,
        name=to.name,
        created_by=row.subject,
        created_at=to_time(row.created_at),
        state=state,
        backlog=backlog,
        attempts=row.attempts,
        next_attempt_at=to_time(row.due_at) if state == "retrying" and not row.lease else None,
        last_error=row.last_error,
    )


# A task's push configs. Each belongs to whoever made it, and nobody else can see or change it.


@handles(PUSH_SET)
def set_config(write: Write, request: PushRequest) -> PushConfig:
    """Add or replace a push config. Setting one again keeps its place in the log, so a retry neither repeats nor skips
    anything."""
    task, own = _find(write, request)
    check_url(request.destination.url, write.settings)
    config_id = request.config_id or write.key.digest("push config ids", task.id + request.destination.url)[:32]
    kind = SubscriptionKind.LEGACY_PUSH if request.legacy else SubscriptionKind.PUSH
    if row := next((row for row in own if row.config_id == config_id), None):
        write.tx.update(SubscriptionRow, row, kind=kind, **records.sending_to(write, request.destination))
        if row.state != records.DONE:
            records.revive(write, row)
    elif len(own) >= _MOST_FOR_A_TASK:
        raise TooLarge(f"You have {_MOST_FOR_A_TASK} push configs for this task, which is the limit. Delete one.")
    else:
        end = chain_end(write, task)
        # A config that lost the race with the task's end still hears of the end.
        cursor = write.tx.last_seq if end.state in LIVE else end.changed_seq - 1
        row = records.add(
            write,
            request.destination,
            kind=kind,
            project_id=task.project_id,
            handoff_id=task.id,
            chain_id=task.chain_id,
            config_id=config_id,
            cursor=cursor if request.after is None else min(cursor, request.after),
        )
    write.record("push_set", task, {"subscription_id": row.id})
    return _describe_config(write, row)


@handles(PUSH_LIST)
def list_configs(call: Call, request: AboutPush) -> PushConfigs:
    _, own = _find(call, request)
    return PushConfigs(items=[_describe_config(call, row) for row in own if request.config_id in (None, row.config_id)])


@handles(PUSH_DELETE)
def delete_config(write: Write, request: AboutPush) -> Reply:
    task, own = _find(write, request)
    for row in own:
        if row.config_id == request.config_id:
            records.erase(write, row.id)
            write.record("push_delete", task, {"subscription_id": row.id})
    return Reply()


def _find(call: Call, request: AboutPush) -> tuple[HandoffRow, list[SubscriptionRow]]:
    task = find(call, request.handoff_id, request)
    if not task.approved:
        raise NotFound(f"{task.code} is a draft. Approve it first.")
    projects.require(call, Scope.HANDOFF_WRITE, task.project_id)
    return task, call.tx.rows(SubscriptionRow, _OWN, handoff_id=task.id, subject=call.caller.subject)


def _describe_config(call: Call, row: SubscriptionRow) -> PushConfig:
    destination = records.destination_of(call, row).model_copy(update={"credentials": None})
    return PushConfig(config_id=row.config_id or "", handoff_id=row.handoff_id or "", destination=destination)
