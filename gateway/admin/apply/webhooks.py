"""A project's `webhooks`. One is known by its URL, or by its id where the URL is to be kept as it is stored."""

from typing import Any, NamedTuple

from handoff.gateway.admin.apply import entries
from handoff.gateway.admin.apply.entries import Place
from handoff.gateway.admin.apply.run import Run, compare
from handoff.gateway.base.settings import Settings
from handoff.gateway.delivery.outbox import records, subscriptions
from handoff.gateway.delivery.outbox.api import AboutWebhook, Destination, WebhookRequest
from handoff.gateway.engine.call import Call

_SETTINGS = {key for key in entries.keys_of(WebhookRequest) if key != "url"}


class Entry(NamedTuple):
    place: Place
    webhook_id: str | None
    request: WebhookRequest


def declared(place: Place, value: Any, settings: Settings) -> list[Entry]:
    if not isinstance(value, list):
        raise place.mistake("give a list of tables. In a file, each has a heading in double brackets.")
    found = []
    for index, given in enumerate(value):
        fields = dict(entries.table(place / index, given, ["id", *entries.keys_of(WebhookRequest)]))
        if ("id" in fields) == ("url" in fields):
            raise (place / index).mistake("give either url, or the id of a webhook that is there already.")
        webhook_id = fields.pop("id", None)
        if "url" not in fields and not (webhook_id and isinstance(webhook_id, str)):
            raise (place / index / "id").mistake("give text, in quotes, as `handoff webhook list` shows it.")
        request = entries.request(place / index, WebhookRequest, {"url": ""} | fields, settings)
        found.append(Entry(place / index, webhook_id, request))
    return found


def export(call: Call, project_id: str) -> list[dict[str, Any]]:
    return [{"id": webhook_id, **_settings(to)} for webhook_id, to in _present(call, project_id).items()]


def _present(call: Call, project_id: str) -> dict[str, Destination]:
    rows = subscriptions.visible(call, "webhooks", project_id=project_id)
    return {row.id: records.destination_of(call, row) for row in rows}


def _settings(webhook: Destination | WebhookRequest) -> dict[str, Any]:
    return webhook.model_dump(mode="json", include=_SETTINGS, exclude_defaults=True)


def apply(run: Run, place: Place, listed: list[Entry]) -> None:
    unlisted = _present(run.call, run.project_id)
    new, taken = [], []
    for entry in sorted(listed, key=lambda entry: entry.webhook_id is None):
        if entry.webhook_id:
            if entry.webhook_id not in unlisted:
                problem = "it is listed twice, or is not there. For a new webhook, give its url instead."
                raise (entry.place / "id").mistake(problem)
            to = unlisted.pop(entry.webhook_id)
            if _settings(to) != _settings(entry.request):
                raise entry.place.mistake("a webhook is changed by replacing it, so give its url instead of its id.")
            taken.append(to.url)
            continue
        if entry.request.url in taken:
            raise (entry.place / "url").mistake("another of the project's webhooks has this URL. List it once.")
        taken.append(entry.request.url)
        same_url = {each: to for each, to in unlisted.items() if to.url == entry.request.url}
        if match := next((each for each, to in same_url.items() if _settings(to) == _settings(entry.request)), None):
            del unlisted[match]
        elif same_url and not run.prune:  # Replacing it loses its signing secret, and what it has still to send.
            webhook_id, to = same_url.popitem()
            fields = compare(_settings(unlisted.pop(webhook_id)), _settings(entry.request))
            run.withholds("change", "webhook", records.origin(to), webhook_id=webhook_id, fields=fields)
        else:
            new.append(entry)
    for webhook_id, to in unlisted.items():  # First, to make room.
        if run.prune:
            with run.changing(place) as write:
                subscriptions.remove_webhook(write, AboutWebhook(webhook_id=webhook_id, project_id=run.project_id))
        run.removes("remove", "webhook", records.origin(to), webhook_id=webhook_id)
    for entry in new:
        with run.changing(entry.place) as write:
            made = subscriptions.add_webhook(write, entry.request.model_copy(update={"project_id": run.project_id}))
        shown = {} if run.reply.dry_run else {"webhook_id": made.webhook_id, "secret": made.secret}
        run.did("add", "webhook", made.origin, fields=compare({}, _settings(entry.request)), **shown)
