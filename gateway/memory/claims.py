"""What a sentence claims: a frame with at most one value in it, affirmed or denied. The rules know English only."""

import re
import unicodedata
from typing import NamedTuple


class Claim(NamedTuple):
    frame: str
    value: str
    denied: bool


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


LONGEST_CLAIM = 400
_TOKEN = re.compile(r"`[^`]+`|\"[^\"]+\"|[-~/.$#]*\w(?:[\w.,:/@+'-]*\w)?[%+#]*|[=:<>]")
_NUMBER = re.compile(r"[-$v]?\d[\d.,:/-]*(?:[a-z]{1,3}|%)?")
_CONTRACTIONS = (("won't", "will not"), ("can't", "can not"), ("cannot", "can not"), ("n't", " not"))
_DENIALS = _set("not never")
_FILLERS = _set("the do does always now currently still please")
_COPULAS = _set("is are be = : equals")
_CHOICES = _set("use prefer")
_VERBS = _CHOICES | _set(
    "run listen require need have take expire last allow keep retry cost start end happen default set pin target "
    "time live work report deploy ship release meet hold wait indent"
)
_ONE_ANSWER = frozenset({("live", "in"), ("work", "at"), ("report", "to"), ("default", "to")})
_ONE_STATE = _set("called named based located hosted stored owned set pinned written")
_PREPOSITIONS = _set("in on at to by")
_CONDITIONS = _set("if when unless while after before for with")
_NUMBERED = _set("issue ticket bug pr request step item task case rule rfc adr commit chapter line error code note")
_ATTRIBUTES = _set(
    "branch name version manager editor language colour color database framework region host hostname url path owner "
    "lead shell timezone format license licence provider runner linter formatter theme level directory folder command "
    "engine backend maintainer address email port default favourite favorite preferred primary"
)
_QUALITIES = _set(
    "a an very too also slow fast big small large old new good bad broken down up ready stable flaky empty full busy "
    "safe secure important fine long short in on at to by for"
)
_UNITS = _set("ms second minute hour day week month year kb mb gb tb am pm percent")
_COUNTS = {word: str(count) for count, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight"), 2)}
_ALTERNATIVES = {
    word: group
    for group in (
        "true false",
        "yes no",
        "enabled disabled",
        "open closed",
        "public private",
        "required optional",
        "allowed forbidden",
        "tab space",
        "dark light",
        "hourly daily weekly monthly",
        "monday tuesday wednesday thursday friday saturday sunday",
    )
    for word in group.split()
}


def claim_of(content: str) -> Claim | None:
    """Return what a sentence claims. None for a text too long to be one claim."""
    if len(content) > LONGEST_CLAIM:
        return None
    text = unicodedata.normalize("NFKC", content).replace("\u2019", "'")
    for short, long in (*_CONTRACTIONS, ("no longer", "not")):
        text = re.sub(rf"{short}\b", long, text, flags=re.IGNORECASE)
    tokens = [token for token in _TOKEN.findall(text) if token.casefold() not in _FILLERS]
    # A denial inside a condition changes the case that is spoken of, not what is said of it.
    clause = next((at for at, token in enumerate(tokens) if at and token.casefold() in _CONDITIONS), len(tokens))
    denials = [at for at, token in enumerate(tokens[:clause]) if token.casefold() in _DENIALS]
    tokens = [token for at, token in enumerate(tokens) if at not in denials]
    words = [_plain(token) for token in tokens]
    if not words:
        return None
    start, end, kind = _slot(tokens, words) or (0, 0, "")
    frame = " ".join([*words[:start], f"<{kind}>", *words[end:]])
    return Claim(frame, " ".join(words[start:end]), len(denials) % 2 == 1)


def disagreement(old: Claim | None, new: Claim | None) -> str | None:
    if not old or not new or old.frame != new.frame:
        return None
    if old.value == new.value:
        return "One denies what the other says." if old.denied != new.denied else None
    return None if old.denied or new.denied else "They give the same subject different values."


def differ_in_subject(one: str, other: str) -> bool:
    """Whether they speak of two things of one kind: the staging and the production database, or issues 12 and 13."""
    first, second = _subject(one), _subject(other)
    if min(len(first), len(second)) < 2 or set(first) <= set(second) or set(second) <= set(first):
        return False
    return first[-1] == second[-1] or (first[0] == second[0] and first[0] in _NUMBERED)


def _subject(content: str) -> list[str]:
    words = [_plain(token) for token in _TOKEN.findall(content[:LONGEST_CLAIM]) if token.casefold() not in _FILLERS]
    return [word for word in words[: _verb(words) or 0] if word not in ("a", "an", "our", "my")]


def _verb(words: list[str]) -> int | None:
    copula = next((at for at, word in enumerate(words) if at and word in _COPULAS), None)
    return copula or next((at for at, word in enumerate(words) if word in _VERBS), None)


def _plain(token: str) -> str:
    """Without a final s, so that `uses` meets `does not use`."""
    word = token.casefold().strip('`"')
    if word in _COPULAS or not word.isalpha():
        return word.replace(",", "") if _NUMBER.fullmatch(word) else word
    word = {"has": "have", "retries": "retry"}.get(word) or _COUNTS.get(word, word)
    return re.sub(r"(?<=\w{2}[^s])s$", "", re.sub(r"(?<=ch|sh|ss)es$", "", word))


def _slot(tokens: list[str], words: list[str]) -> tuple[int, int, str] | None:
    """Where the value is, and its kind. It comes after the verb: what stands before is the subject."""
    verb = _verb(words)
    if verb is None:
        return None
    if named := _name(tokens, words, verb):
        return named
    for at in range(verb + 1, len(words)):
        if words[at] in ("if", "when", "unless", "while") or (words[at] in ("for", "with") and at > verb + 1):
            break
        if _NUMBER.fullmatch(words[at]):
            if words[at - 1] in _NUMBERED:
                break
            return at, at + 1 + (at + 1 < len(words) and words[at + 1] in _UNITS), "number"
        if words[at] in _ALTERNATIVES:
            return at, at + 1, _ALTERNATIVES[words[at]]
    return None


def _name(tokens: list[str], words: list[str], verb: int) -> tuple[int, int, str] | None:
    """A word is a value only where there can be just one: a team may well use both Redis and Kafka."""
    after = words[verb + 1 :]
    copula = words[verb] in _COPULAS
    if copula and len(after) > 2 and after[0] in _ONE_STATE and after[1] in _PREPOSITIONS:
        start = verb + 3
    elif after and ((words[verb], after[0]) in _ONE_ANSWER or (copula and after[0] in ("called", "named"))):
        start = verb + 2
    elif (
        words[verb] == "="
        or (copula and (words[verb - 1] in _ATTRIBUTES or {"default", "favourite", "favorite"} & set(words[:verb])))
        or (words[verb] in _CHOICES and {"for", "as"} & set(after[1:3]))
    ):
        start = verb + 1
    else:
        return None
    if start == len(words) or _NUMBER.fullmatch(words[start]) or words[start] in _ALTERNATIVES:
        return None
    if tokens[start] in _QUALITIES or re.fullmatch("[a-z]{3,}(ed|ing|able|ible|ly)", tokens[start]):
        return None
    end = start + 1
    while end < len(words) and (tokens[end][0].isupper() or _NUMBER.fullmatch(words[end])):
        end += 1
    return start, end, "name"
