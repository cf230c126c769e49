"""An announcement as a message for Slack or Teams. Whatever a user or an agent wrote is in a plain-text element."""

import html
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote

from handoff.gateway.base.text import clip, size
from handoff.gateway.delivery.outbox.api import Announcement, WebhookFormat
from handoff.gateway.handoffs.api import Header

Json = dict[str, Any]

_TITLES = {
    "handoff.opened": "{} is open",
    "handoff.assigned": "{} was assigned",
    "handoff.question": "{} has a question",
    "handoff.approval": "{} waits for approval",
}
_OPEN = "Open in Handoff"
_MOST_BYTES = 3000  # Slack takes 3,000 characters in a text. Three such texts fit in the 28 KB of a Teams message.
_JOINER = "\N{WORD JOINER}"
_UNSHOWN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Where an invisible character keeps a client from seeing an address. In Teams also a date, or `<at>`, of which
# Workflows makes a mention.
_IN_ADDRESS = re.compile(r"(?<=:)(?=//)|(?<=www)(?=\.)", re.IGNORECASE)
_IN_TEAMS_MARKUP = re.compile(r"(?<=\{)(?=\{)|(?<=<)(?=\S)")


class _Words(NamedTuple):
    title: str
    """Handoff's own words, so it may go where markup is read."""
    texts: list[str]
    about: str
    link: str | None


def message(form: WebhookFormat, handoff: Header, news: Announcement, public_url: str | None) -> Json:
    facts = {
        "Project": handoff.project_id,
        "From": handoff.source_agent,
        "For": ", ".join(filter(None, (handoff.target_agent, handoff.assignee))),
    }
    about = [f"{name}: {_one_line(value)}" for name, value in facts.items() if value]
    if news.type == "handoff.approval":
        about.append(f"To decide: handoff approval show {handoff.code}")
    words = _Words(
        _TITLES[news.type].format(handoff.code),
        [_one_line(handoff.goal), *([f"Question: {news.question}"] if news.question else [])],
        " · ".join(about),
        public_url and f"{public_url}/ui/p/{quote(handoff.project_id, safe='')}/h/{handoff.handoff_id}",
    )
    return _slack(words) if form == WebhookFormat.SLACK else _teams(words)


def _slack(words: _Words) -> Json:
    """Block Kit, for an incoming webhook."""

    def plain(text: str) -> Json:
        return {"type": "plain_text", "text": _inert(text, _escape_for_slack), "emoji": False}

    blocks = [
        {"type": "header", "text": plain(words.title)},
        *({"type": "section", "text": plain(text)} for text in words.texts),
        {"type": "context", "elements": [plain(words.about)]},
    ]
    if words.link:  # Not a button: Slack would expect an app to acknowledge the click.
        link = f"<{_escape_for_slack(words.link)}|{_OPEN}>"
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": link, "verbatim": True}})
    return {"text": words.title, "blocks": blocks, "unfurl_links": False}


def _teams(words: _Words) -> Json:
    """An Adaptive Card, for a Workflows webhook. A TextBlock or a FactSet would read Markdown; a TextRun does not."""

    def plain(text: str, **style: Any) -> Json:
        run = {"type": "TextRun", "text": _inert(text, lambda text: _IN_TEAMS_MARKUP.sub(_JOINER, text))}
        return {"type": "RichTextBlock", "inlines": [run | style]}

    card = {
        "type": "AdaptiveCard",
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "version": "1.4",
        "body": [
            plain(words.title, weight="bolder", size="medium"),
            *map(plain, words.texts),
            plain(words.about, isSubtle=True, size="small"),
        ],
        "actions": [{"type": "Action.OpenUrl", "title": _OPEN, "url": words.link}] if words.link else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "summary": words.title, "attachments": [attachment]}


def _escape_for_slack(text: str) -> str:
    return html.escape(text, quote=False)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _inert(text: str, escape: Callable[[str], str]) -> str:
    """It is cut before it is escaped, so that no escape is cut in two. Slack refuses an empty text."""
    text, room = _UNSHOWN.sub("", text).strip() or "-", _MOST_BYTES
    while (length := size(escaped := escape(_IN_ADDRESS.sub(_JOINER, clip(text, room))))) > _MOST_BYTES:
        room = room * _MOST_BYTES // length
    return escaped
