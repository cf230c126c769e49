"""A task's push configs. Each belongs to whoever made it, and nobody else can see or change it."""

from sqlalchemy import bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.destinations import check_url
from handoff.gateway.errors import NotFound, TooLarge
from handoff.gateway.handoffs import references
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.records import chain_end
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.outbox import records
from handoff.gateway.outbox.models import AboutPush, Kind, PushConfig, PushConfigs, PushRequest
from handoff.gateway.outbox.records import subscriptions
from handoff.gateway.outbox.tables import SubscriptionRow
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_MOST_FOR_A_TASK = 20

_OWN = Query(
    lambda: (
        select(subscriptions)
        .where(subscriptions.c.handoff_id == bindparam("handoff_id"), subscriptions.c.subject == bindparam("subject"))
        .order_by(subscriptions.c.seq)
    )
)


def set_config(write: Write, request: PushRequest) -> PushConfig:
    """Setting one again keeps its place in the log, so a retry neither repeats nor skips anything."""
    task, own = _find(write, request)
    check_url(request.destination.url, write.settings)
    config_id = request.config_id or write.key.digest("push config ids", task.id + request.destination.url)[:32]
    kind = Kind.LEGACY_PUSH if request.legacy else Kind.PUSH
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
    return _describe(write, row)


def list_configs(call: Call, request: AboutPush) -> PushConfigs:
    _, own = _find(call, request)
    return PushConfigs(items=[_describe(call, row) for row in own if request.config_id in (None, row.config_id)])


def delete_config(write: Write, request: AboutPush) -> Reply:
    task, own = _find(write, request)
    for row in own:
        if row.config_id == request.config_id:
            records.erase(write, row.id)
            write.record("push_delete", task, {"subscription_id": row.id})
    return Reply()


def _find(call: Call, request: AboutPush) -> tuple[HandoffRow, list[SubscriptionRow]]:
    task = references.find(call, request.handoff_id, request)
    if not task.approved:
        raise NotFound(f"{task.code} is a draft. Approve it first.")
    projects.require(call, Scope.HANDOFF_WRITE, task.project_id)
    return task, call.tx.rows(SubscriptionRow, _OWN, handoff_id=task.id, subject=call.caller.subject)


def _describe(call: Call, row: SubscriptionRow) -> PushConfig:
    destination = records.destination_of(call, row).model_copy(update={"credentials": None})
    return PushConfig(config_id=row.config_id or "", handoff_id=row.handoff_id or "", destination=destination)
