"""A prompt's "Remember that…" becomes a candidate for memory, and its author is told."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import chdir
from typing import NamedTuple

from handoff.gateway.base.settings import Settings

_MOST, _LONGEST = 3, 400
_MOST_TYPED_LINES = 6
_DELIMITED = re.compile(r"(?:```|~~~).*?(?:```|~~~|\Z)|<([\w-]+)[^<>\n]*>.*?</\1[^<>\n]*>", re.DOTALL)
_QUOTATION = re.compile(r'"[^"\n]*"|“[^”\n]*”|`[^`\n]*`')
_SENTENCE = re.compile(r".+?(?:[.!?](?<!e\.g\.)(?<!i\.e\.)(?=\s|$)|$)")
_REQUEST = re.compile(
    r"(?i)(?:[-*] |\d+[.)] )?(?:(?:also|and|please|oh|ok|okay|btw|just)[,:]? )*remember"
    r"(?:(?: this| that)? ?[:,] ?(?:that )?| that (?=\S+ \S+)| (?=(?:we|i|our|my)\b)| to (?=always |never ))"
    r"(?!to (?!always |never ))(?:to )?(?P<statement>\S+ .*[^?])"
)
_FOR_NOW = re.compile(r"(?i)\b(?:for now|right now|today|this time|(?:for|in) this (?:task|session|chat|pr|change))\b")
_SCOPES = (
    ("project", r"\bin this (?:repo|repository|project|codebase)\b"),
    ("host", r"\b(?:this|my) (?:machine|laptop|computer)\b"),
    ("user", r"\b(?:i(?![./])|me|my|everywhere|(?:all|every|any) (?:projects?|repos?))\b"),
)
_WHERE = {"project": "this project, whose members can read it", "host": "this machine", "user": "all your projects"}


class Wish(NamedTuple):
    content: str
    scope: str


def wishes_in(prompt: str) -> list[Wish]:
    """Return what the user, in their own words, asks to have remembered beyond this task."""
    found = []
    for sentence in _typed_sentences(prompt):
        asked = _REQUEST.fullmatch(sentence) if len(sentence) <= _LONGEST else None
        if asked and not _FOR_NOW.search(content := asked["statement"]):
            scope = next((scope for scope, sign in _SCOPES if re.search(sign, content, re.IGNORECASE)), "project")
            found.append(Wish(content, scope))
    return list(dict.fromkeys(found))[:_MOST]


def _typed_sentences(prompt: str) -> Iterator[str]:
    """A hook is not told what was pasted. So this leaves out what is fenced, tagged, quoted or indented, what follows a
    line that ends in a colon, and of a long prompt all but the first line and a last one that stands apart."""
    text = _DELIMITED.sub("\n>\n", prompt.replace("\r\n", "\n").replace("\ufeff", "")).strip()
    lines = re.sub(r":\s*\n>\n", "\n", text).splitlines()
    if introduction := next((number for number, line in enumerate(lines, 1) if line.rstrip().endswith(":")), None):
        lines = lines[:introduction]
    if sum(bool(line.strip()) for line in lines) > _MOST_TYPED_LINES:
        lines = [lines[0], "" if lines[-2].strip() else lines[-1]]
    for line in lines:
        if not line.startswith((">", "#", "//", "\t", "  ")):
            plain = " ".join(line.split())
            masked = _QUOTATION.sub(lambda quoted: "x" * len(quoted[0]), plain)
            yield from (plain[each.start() : each.end()].strip() for each in _SENTENCE.finditer(masked))


def propose(settings: Settings, wishes: list[Wish], *, agent: str, cwd: str) -> str:
    """Save the candidates, and return what their author is told."""
    with chdir(cwd):
        return "\n".join(asyncio.run(_propose(settings, wishes, agent)))


async def _propose(settings: Settings, wishes: list[Wish], agent: str) -> list[str]:
    from handoff.adapters.harnesses.hooks.policy import policy_of
    from handoff.adapters.local.backend import open_backend, with_host
    from handoff.adapters.local.git import find_checkout
    from handoff.gateway.base.caller import Door
    from handoff.gateway.base.errors import HandoffError
    from handoff.gateway.handoffs.quoting import one_line
    from handoff.gateway.memory.api import MEMORY_REMEMBER

    if (checkout := find_checkout()) and policy_of(settings).excludes_project(checkout.name, checkout.remote):
        return []
    told = []
    async with open_backend(settings, Door("hook", only_agents=True)) as backend:
        for wish in wishes:
            asked, quoted = wish._asdict() | {"source": "capture"}, f'"{one_line(wish.content)}"'
            try:
                saved = await backend.call(MEMORY_REMEMBER, with_host(MEMORY_REMEMBER.name, asked), agent)
            except HandoffError as error:
                told.append(f"Handoff did not remember {quoted}: {error.message}")
                continue
            if saved.trust == "verified":
                told.append(f"Handoff already has {quoted}, as {saved.memory_id} ({saved.status}).")
            else:
                told.append(
                    f"Handoff noted {quoted} for {_WHERE[wish.scope]}. Later sessions get it once you approve it "
                    f"in your own terminal: handoff memory review {saved.memory_id} approve"
                )
    return told
