"""What kind of thing a prompt is: work of its own, a follow-up, a chore, or only a word to go on."""

import re

from handoff.gateway.base.terms import index_terms
from handoff.gateway.base.text import size

_SHORT, _LONG = 30, 300  # In bytes, so that a short sentence in Chinese counts as it would in English.

_HARNESS_COMMAND = re.compile(
    r"/(clear|compact|exit|quit|model|ide|resume|login|status|usage|cost|config|mcp|doctor|context|help|permissions"
    r"|effort|rename|export|plugin|add-dir|theme)(\s.*)?",
    re.S,
)
DISMISSAL = re.compile(
    r"(?i)\W*(?:(?:no|please|just|ok)\W+)*(?:ignore|forget|leave|skip|never ?mind|don'?t (?:continue|resume))"
    r"(?: about)? (?:all )?(?:that|this|it|the (?:above|handoff|draft))(?: handoff| draft| alone| for now)*"
    r"(?:[.!,;:]|$)"
)
_GO_ON = re.compile(
    r"(?i)\b(?:contin[uú]\w*|resume|carry on|keep going|go (?:on|ahead)|proceed|pick (?:\w+ )?up|left off|hand-?off"
    r"|finish (?:it|th\w+|up|what)|next steps?|the rest|weiter\w*|sigue|reprends?|продолж\w+)\b|继续|続け|계속"
    r"|^\W*(?:yes|yep|ok|okay|sure|go|do it|finish)\W*+(?:please|do it)?\W*$"
)
_AROUND_GO_ON = re.compile(
    r"(?i)\b(?:please|pls|ok|okay|yes|now|just|let's|lets|can|could|you|we|i|it|the|this|that|my|our|with|from|where|on"
    r"|done|and|was|were|work|task|rest|last|previous|session|draft|claude|code|codex|gemini|copilot|cursor|opencode"
    r"|bitte|mach|por favor|\w{4}-(?=\w{0,3}\d)\w{4}|(?=\w{0,3}\d)\w{4}-\w{4})\b|请|吧|てください|て|\W"
)
_COURTESY = re.compile(
    r"(?i)(?:\W*\b(?:hi|hello|hey|thanks|thank you|thx|cheers|lovely|great|nice|perfect|cool|awesome|looks good|lgtm"
    r"|good|job|work|ok|okay|danke|merci|gracias)\b)+\W*"
)
_CHORE = re.compile(r"(?i)\b(?:commit|push|pr|pull request|merge|ship)\b")
_AROUND_CHORE = re.compile(
    r"(?i)\b(?:a|all|changes?|create|open|make|new|up|to|then|them|these|those|everything|git|branch|main|remote"
    r"|origin|draft|request|yeah|great|thanks|good|do|so|for|me|your|only)\b"
)
_POINTS_BACK = re.compile(
    r"(?i)^\W*(?:yes|yeah|yep|no|nope|ok|okay|and|but|so|why|\d)\b"
    r"|\b(?:also|too|as well|again|still|instead|same|it|that|this|these|those|them|they"
    r"|both|all|above|next one|the (?:full )?plan)\b"
)


def is_for_the_harness(prompt: str) -> bool:
    return bool(_HARNESS_COMMAND.fullmatch(prompt))


def is_courtesy(prompt: str) -> bool:
    return size(prompt) < _LONG and bool(_COURTESY.fullmatch(prompt)) and not only_goes_on(prompt)


def is_chore(prompt: str) -> bool:
    """Such as "commit and push", which wraps work up and does not name it."""
    rest, found = _CHORE.subn(" ", prompt)
    return bool(found) and not _AROUND_GO_ON.sub("", _AROUND_CHORE.sub(" ", rest))


def only_goes_on(prompt: str) -> bool:
    """Such as "please continue where Codex left off", which says nothing about the work."""
    rest, found = _GO_ON.subn(" ", prompt)
    return bool(found) and not _AROUND_GO_ON.sub("", rest)


def only_approves(prompt: str) -> bool:
    """The words that a harness sends when the user accepts a plan."""
    return prompt.startswith(("Implement the plan.", "Read the approved plan at ")) and size(prompt) < _LONG


def stands_alone(prompt: str) -> bool:
    words = re.sub(r"https?://\S+", "", re.sub(r"\b((?:the|an?) (?:\w+ ){1,2})that\b", r"\1which", prompt))
    return size(words) >= 3 * _LONG or (size(words) >= _SHORT and not _POINTS_BACK.search(words[:80]))


def continues(prompt: str, work: list[str]) -> bool:
    """Whether a prompt asks to go on, or resembles one of the texts that describe the work."""
    return not DISMISSAL.match(prompt) and (
        bool(_GO_ON.search(prompt)) or any(resembles(prompt, text) for text in work)
    )


def resembles(one: str, other: str) -> bool:
    """File names are left out: two tasks may well name the same file."""
    first, second = (
        index_terms(re.sub(r"(?i)[\w/-]{1,80}\.\w{1,4}\b|\b(?:add|fix|make)\b", " ", text)) for text in (one, other)
    )
    fewest = min(len(first), len(second))
    return fewest > 0 and 3 * len(first & second) >= fewest
