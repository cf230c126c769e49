"""The one tokenizer behind both search indexes.

A document is a set of terms, and a query's terms are joined by OR and ranked by rarity. So a compound gives its parts,
which find it, and its whole form, which is rarer and puts an exact match first. Terms are stored: a change to these
rules needs a migration that rebuilds the index.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2s
from itertools import chain

import Stemmer

__all__ = ["any_case", "folded", "index_terms", "query_terms", "word_terms"]

MAX_QUERY_TERMS = 32
MAX_TERM_BYTES = 64
_CACHED_LENGTH = 48  # Longer chunks seldom come again, and would let the cache grow large.
_CACHED_CHUNKS = 32_768
_PATH_TAILS = 4

_STOP_WORDS = frozenset(
    """a about am an and any are as at be been being but by can could did do does for from had has have he her him his
    how i if in into is it its me my no nor not of on or our she should so some than that the their them then there
    these they this those to us was we were what when where which while who whom whose why will with would you
    your""".split()  # noqa: SIM905
)

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HANGUL = "\uac00-\ud7a3"
# Scripts in which spaces do not set words apart: also kana, Thai, Lao, Myanmar and Khmer.
_UNSPACED = f"{_HAN}{_HANGUL}\u3041-\u30ff\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
# After folding, whatever is not ASCII is a letter, a digit, a combining mark or a symbol that stands alone.
_LETTER = rf"[^\x00-/:-@\[-`{{-\x7f{_UNSPACED}]"
_ATOM = rf"{_LETTER}+(?:'{_LETTER}+)*(?:\+\+|(?<=\b[A-Za-z])#(?!\d))?"
# The patterns that span Unicode are compiled on first use, which a command that only reads never comes to.
_TOKEN = rf"([{_UNSPACED}]+)|(?:(?<![\w.])\.)?{_ATOM}(?:[._/-]+{_ATOM}|(?<=[+#])\d+)*"
_PART = rf"[vV]?(\d+(?:\.\d+)+)(?!{_LETTER})|{_ATOM}"
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=\d+$)")
_HASH = re.compile(r"(?=[0-9]*[a-f])[0-9a-f]{7,64}")
# Most chunks: at most one ordinary word, among signs that join nothing. The rules below would only stem it.
_PLAIN = re.compile(r"[-!\"(*<=>\[`{|]*+(?![a-f]{7})([A-Za-z][a-z]{0,40}+)?[-!\")*,.:;=>?\]`|}]*+")
_ANY_SINGLE = rf"[{_HAN}]|(?<![{_HANGUL}])[{_HANGUL}]"
# A query asks for one character only where that is a word: a Han among kana, or a syllable before a Korean particle.
_WORD_SINGLE = rf"(?<![{_HAN}])[{_HAN}](?![{_HAN}])|^[{_HANGUL}](?=[은는이가을를에의도로와과]$)"
_MARK_RUN = re.compile(r"[\W\uff9e\uff9f]{30}")
_UNPRONOUNCED = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]")
_SPELLINGS = dict(zip("øØłŁđĐıёЁ’ʼ‐", "oOlLdDiеЕ''-", strict=True)) | {"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"}


def index_terms(text: str) -> set[str]:
    """Every term that should find `text`."""
    return set(chain.from_iterable(map(word_terms, set(text.split()))))


def query_terms(text: str) -> list[str]:
    """The distinct terms to look for, in order. Empty if the query has only stop words."""
    terms: dict[str, None] = {}
    for chunk in dict.fromkeys(text.split()):
        for term in _terms(chunk, _WORD_SINGLE):
            terms[term] = None
            if len(terms) == MAX_QUERY_TERMS:
                return list(terms)
    return list(terms)


def folded(text: str) -> str:
    """Return the text without case and accents, for a search that looks for part of a word. Signs stay."""
    if not text.isascii():
        characters = unicodedata.normalize("NFKC", _MARK_RUN.sub(r"\g<0> ", text))
        text = "".join(each if (plain := _fold_character(each)) == " " else plain.strip() for each in characters)
    return text.casefold()


def any_case(name: str) -> str:
    """Return a pattern for the name in any case, which both databases read alike. Their `lower` may know only ASCII."""
    letters = [
        dict.fromkeys(map(re.escape, (each, each.lower(), each.upper()))) for each in unicodedata.normalize("NFC", name)
    ]
    return "^" + "".join(f"(?:{'|'.join(spellings)})" for spellings in letters) + "$"


class _Recent(dict[str, tuple[str, ...]]):
    """The terms of each chunk seen lately. Looking up a known one runs no Python."""

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        terms = tuple(set(_terms(chunk)))
        if len(chunk) <= _CACHED_LENGTH:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = terms
        return terms


_RECENT = _Recent()
word_terms = _RECENT.__getitem__
"""The `index_terms` of a text that has no white space, at the cost of a lookup."""


def _terms(chunk: str, singles: str = _ANY_SINGLE) -> Iterator[str]:
    if plain := _PLAIN.fullmatch(chunk):
        yield from _word(plain[1]) if plain[1] else ()
        return
    for token in chain.from_iterable(map(re.compile(_TOKEN).finditer, dict.fromkeys(_fold(chunk).split()))):
        if run := token[1]:
            yield from (run[at : at + 2] for at in range(max(1, len(run) - 1)))
            yield from re.findall(singles, run)
        else:
            yield from map(_fit, _compound(token[0]))


def _compound(token: str) -> Iterator[str]:
    if not token.isalnum():
        segments = [segment for piece in token.casefold().split("/") if (segment := piece.strip("_-"))]
        forms = ["/".join(segments), *("/".join(segments[-count:]) for count in range(_PATH_TAILS, 1, -1))]
        for segment in segments:
            forms += [segment, *segment.split(".")]
        # A form that joins nothing is a plain word, and is stemmed below.
        yield from (form.replace("'", "") for form in forms if any(sign in form for sign in "._/-"))
    for part in re.finditer(_PART, token):
        if part[1]:  # A version or an address: its numbers alone mean nothing.
            yield part[1]
            continue
        word = part[0]
        yield from _word(word)
        if _HASH.fullmatch(word):
            yield word[:7]  # The short form of a commit.
        elif word.endswith("++") and len(word) > len("c++"):
            yield from _word(word[:-2])
        elif len(word) <= MAX_TERM_BYTES and len(humps := _HUMP.split(word)) > 1:
            yield from chain.from_iterable(map(_word, humps))


def _word(word: str) -> Iterator[str]:
    word = word.casefold().removesuffix("'s").replace("'", "")
    if word not in _STOP_WORDS:
        yield _STEMMERS.english.stemWord(word) if word.isascii() and len(word) <= MAX_TERM_BYTES else word


class _Stemmers(threading.local):
    """A stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)


_STEMMERS = _Stemmers()


def _fold(chunk: str) -> str:
    """Normalize all but letter case, which still marks the parts of camelCase."""
    chunk = chunk.replace("\\", "/")
    if chunk.isascii():
        return chunk
    # Normalizing sorts each run of combining marks in quadratic time, so break up runs longer than any language's.
    chunk = _MARK_RUN.sub(r"\g<0> ", chunk.replace("™", " "))
    return "".join(map(_fold_character, unicodedata.normalize("NFKC", chunk)))


@lru_cache(maxsize=16_384)
def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if character.isascii() or character in _SPELLINGS:
        return _SPELLINGS.get(character, character)
    # By range too, so that an emoji newer than this Python's tables gives the same term as on the next Python.
    if category != "Sk" and (category == "So" or "\U0001f000" <= character <= "\U0001faff"):
        return f" {character} "
    if character == "\u200b" or not (category[0] in "LMN" or category == "Cf"):
        return " "
    if category == "Cf" or _UNPRONOUNCED.match(character):
        return ""
    if unicodedata.name(character, "").startswith(("LATIN", "GREEK")):
        base = unicodedata.normalize("NFD", character)[0]
        return _SPELLINGS.get(base, base)
    return character


def _fit(term: str) -> str:
    if not term.isascii():  # Dropping marks and folding case can leave characters that compose.
        term = unicodedata.normalize("NFKC", term) if len(term) <= MAX_TERM_BYTES else term
    data = term.encode()
    if len(data) <= MAX_TERM_BYTES:
        return term
    # Long paths share their beginnings, so cutting alone would confuse them.
    return blake2s(data, digest_size=16).hexdigest()
