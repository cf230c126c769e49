"""Finds the item that a model means when it quotes part of it, or says it in other words."""

import re
from collections import defaultdict
from functools import cache
from itertools import chain, islice

from handoff.gateway.terms import index_terms

# Two words of three are not enough: "touch the user tables" is not "touch the billing tables".
_ENOUGH = 0.7
_MOST_CANDIDATES = 100
_MOST_CHARACTERS = 2000
_WORD = re.compile(r"[^\s.,;:!?\"'`“”‘’()。]+")


def wording(text: str) -> str:
    """The same for texts that differ only in case, spacing and punctuation."""
    return " ".join(_WORD.findall(text.casefold()))


@cache
def _filler() -> set[str]:
    """Words that say that something is a rule, or is one no longer, and not which."""
    return index_terms(
        """never always must may don't doesn't isn't use now longer anymore hold apply true rule constraint decision
        decided question earlier previous old retract lifted dropped obsolete fine ok okay allowed settled answered"""
    )


def _terms(text: str) -> set[str]:
    return index_terms(text[:_MOST_CHARACTERS]) - _filler()


class Wordings:
    """A growing set of texts to match against. They are split into terms only once a match is asked for."""

    def __init__(self) -> None:
        self._unsplit: dict[str, str] = {}
        self._terms: dict[str, set[str]] = {}
        self._having: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, key: str, text: str) -> None:
        if key not in self._terms:
            self._unsplit[key] = text

    def meant_by(self, text: str) -> list[str]:
        """The wordings that fit best: more than one if the text does not tell them apart."""
        if (key := wording(text)) in self._terms or key in self._unsplit:
            return [key]
        said, scores = _terms(text), {}
        for key, terms in self._candidates(said).items():
            shared = len(said & terms)
            cover = shared / min(len(said), len(terms))
            if cover >= _ENOUGH and (shared > 1 or len(said) == 1) and not _other_numbers(said, terms):
                # Of two that hold all of a quoted part, the shorter is no likelier to be meant.
                scores[key] = (said == terms, cover, shared)
        best = max(scores.values(), default=None)
        return [key for key, score in scores.items() if score == best]

    def restated_in(self, text: str) -> list[str]:
        """The wordings that the text says nearly all of."""
        said = _terms(text) if self._terms or self._unsplit else set()
        return [
            key
            for key, terms in self._candidates(said).items()
            if len(said & terms) >= max(2, _ENOUGH * len(terms)) and not _other_numbers(said, terms)
        ]

    def like(self, text: str) -> list[str]:
        """The wordings that share at least half of their terms with the text, and half of its."""
        said = _terms(text)
        return [
            key
            for key, terms in self._candidates(said).items()
            if 2 * len(said & terms) >= len(max(said, terms, key=len))
        ]

    def _candidates(self, said: set[str]) -> dict[str, set[str]]:
        for key, text in self._unsplit.items():
            self._terms[key] = _terms(text)
            for term in self._terms[key]:
                self._having[term].append(key)
        self._unsplit.clear()
        rarest_first = sorted((self._having.get(term, []) for term in sorted(said)), key=len)
        return {key: self._terms[key] for key in islice(chain.from_iterable(rarest_first), _MOST_CANDIDATES)}


def _other_numbers(one: set[str], other: set[str]) -> bool:
    return all(any(term[0].isdigit() for term in own) for own in (one - other, other - one))
