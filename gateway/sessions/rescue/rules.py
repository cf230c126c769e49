"""The standing rules among the user's words."""

import re
from collections.abc import Iterator

from handoff.gateway.base.text import size
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.prompts import DISMISSAL
from handoff.gateway.sessions.rescue.recent import Recent
from handoff.gateway.sessions.rescue.wording import gist, line, sentences

_DOCUMENT, _RULE_ROOM = 1200, 300  # In bytes, so that a short sentence in Chinese counts as it would in English.

_PASTED = re.compile(
    r'''```.*?(?:```|\Z)|""".*?"""|^[ \t]*[>|][^\n]*'''
    # Lines of a log or of data, and all that a mention of output introduces, but for a last line.
    r"""|^[ \t]*(?:["{\[]|\d\d:\d\d|\d{4}-\d\d|[\w./-]+:\d+|(?i:\w*error|warning|fatal|hint|note)\b[^ \n]*:)[^\n]*"""
    r"|(?i:\b(?:output|logs?|errors?|trace(?:back)?|says?|said|got|get|shows?|comments?|feedback|review|this))"
    r":[ \t]*\n(?:[^\n]*\n)*",
    re.DOTALL | re.MULTILINE,
)
_CLAUSE = r"(?:^|[,;:(—–\"] ?| - |\b(?:and|but|so|also|just|please|pls|then|let's|you) )"
_DESCRIBES = r'"| (?!embed)\w*(?:[^e\W]ed|[^su\W]s)\b'  # "Never called" and "always fails" give no order.
_ORDER = re.compile(
    _CLAUSE + rf"(?:do not|don'?t(?! (?:know|think|see|understand|worry))|(?:never|always)(?! ?mind|{_DESCRIBES})"
    r"|avoid|keep(?! going)"
    r"|only (?:use|change|edit|touch|run)|stick (?:to|with)|prefer|remember|ignore|leave|stop \w+ing|no need|no new"
    r"|let's not|use .{1,60} (?:not|instead of|rather than))\b"
    r"|\b(?:must|mustn't|make sure|be sure to"
    r"|(?:has|have) to (?:work|stay|remain|run)|stays|from now on|going forward|under no circumstances|not allowed"
    r"|should(?:n'?t| not| never| always| only)|(?:i|we) (?:do not|don'?t|never|always) (?:want|need)"
    r"|without (?:changing|touching|breaking|modifying|adding))\b"
    # Spanish and Portuguese, French, German, Italian, Dutch, Russian
    r"|\b(?:nunca|siempre|sempre|no (?:uses|toques|cambies|modifiques|hagas|borres)|asegúrate|evita"
    r"|não (?:use|altere|mude|mexa|faça)|jamais|toujours|ne \w+ pas|n'\w+(?:ez|e) pas|il faut"
    r"|niemals|nie|immer(?! noch)|auf keinen fall|bitte (?:nicht|keine?)|darfs?t? .{0,60}nicht"
    r"|non (?:usare|toccare|modificare)|nooit|altijd|никогда|всегда|нельзя|обязательно|не \w+(?:ай|яй|уй)(?:те)?)\b"
    # Chinese, Japanese, Korean
    r"|不要|必须|必須|禁止|不能|务必|始终|ないで|必ず|絶対|지 ?마|반드시|절대|항상",
    re.IGNORECASE,
)
_FOR_ONE_TURN = re.compile(
    r"\b(?:change|do|edit|implement|fix) anything(?! (?:in|under|outside|else))|\bany changes yet"
)
_FOR_ONE_TASK = re.compile(r"(?i)\b(?:make sure|be sure to|don'?t forget|yet|for now|this time)\b|^(?:\d+[.)] )?if\b")
_MUSING = re.compile(
    r"(?i)^(?:if so|shouldn'?t|should|since|maybe|perhaps)\b|\b(?:perhaps|maybe|looks like|seems like)\b"
)


class Rules:
    def __init__(self) -> None:
        self._lasting = Recent[Observation](40)
        # A long brief is full of "must", which would crowd out the rest, and holds for its own task.
        self._for_the_task = Recent[Observation](8)
        self._for_the_turn: list[Observation] = []

    def hear(self, prompt: Observation) -> None:
        self._for_the_turn = []
        for rule in _rules_in(prompt.text):
            cited = prompt.model_copy(update={"text": rule})
            if _FOR_ONE_TURN.search(rule):
                self._for_the_turn.append(cited)
            else:
                passes = size(prompt.text) > _DOCUMENT or _FOR_ONE_TASK.search(rule)
                (self._for_the_task if passes else self._lasting).put(gist(rule), cited)

    def end_task(self) -> None:
        self._for_the_task.clear()

    def __iter__(self) -> Iterator[Observation]:
        """Each rule as the text of the prompt that gave it."""
        return iter([*self._for_the_turn, *self._lasting.values(), *self._for_the_task.values()])


def _rules_in(prompt: str) -> Iterator[str]:
    for plain in sentences(_PASTED.sub("\n", prompt.replace("\r\n", "\n"))):
        if DISMISSAL.fullmatch(plain) or _MUSING.search(plain) or not (order := _ORDER.search(plain.replace("’", "'"))):
            continue
        # "Can you fix it, but don't commit?" gives a rule. "Must it be so?" does not.
        if plain.endswith(("?", "？")) and not re.search(r"(?i)\b(can|could|would) (you|we)\b", plain[: order.end()]):
            continue
        if size(plain) > _RULE_ROOM and order.start() > 100:
            plain = "…" + plain[order.start() - 80 :].partition(" ")[2] if " " in plain else plain[order.start() - 20 :]
        yield line(plain, _RULE_ROOM)
