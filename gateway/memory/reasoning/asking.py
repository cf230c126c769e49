"""Asking the model, with the rules to fall back on, and holding its answers to what it was shown."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from handoff.gateway.memory.reasoning.provider import ProviderFailed, Reasoner
from handoff.gateway.redaction import find_secrets
from handoff.gateway.steps import Steps
from handoff.gateway.terms import index_terms

Answer = TypeVar("Answer")

_EXACT = re.compile(r"\d+(?:\.\d+)*|https?://[^\s`'\"<>]*[\w/]")


async def ask(steps: Steps, question: Callable[[Reasoner], Awaitable[Answer]]) -> Answer:
    if steps.model:
        try:
            return await question(steps.model)
        except ProviderFailed as failure:
            notice = f"Only the rules were used: the reasoning model {failure}."
            if notice not in steps.notices:
                steps.notices.append(notice)
    return await question(steps.rules)


def is_grounded(said: str, sources: Iterable[str], share: float) -> bool:
    """Whether the sources hold each of its numbers and links, and that share of its words."""
    source, terms = "\n".join(sources), index_terms(said)
    if len(terms) < 2 or find_secrets(said) or not set(_EXACT.findall(said)) <= set(_EXACT.findall(source)):
        return False
    return len(terms & index_terms(source)) >= share * len(terms)
