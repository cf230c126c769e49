"""What the user asked for: the request that opened the work, the later ones, and the standing rules among them."""

import re
from collections import deque
from collections.abc import Iterator

from handoff.gateway.base.terms import index_terms
from handoff.gateway.base.text import size
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.recent import Recent
from handoff.gateway.sessions.rescue.wording import gist, line

# In bytes, so that a short sentence in Chinese counts as it would in English.
_REQUEST, _DOCUMENT, _RULE_ROOM = 30, 1200, 300

_PLAN_TRAILER = "If you need specific details from before exiting plan mode"  # Claude Code adds it to a plan.
_BARE_COMMAND = re.compile(
    r"/(clear|compact|exit|quit|model|ide|resume|login|status|usage|cost|config|mcp)(\s.*)?", re.S
)
_QUOTED = re.compile(r'```.*?(?:```|\Z)|""".*?"""|^[ \t]*[>|][^\n]*', re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n")
_CLAUSE = r"(?:^|[,;:(—–\"] ?| - |\b(?:and|but|so|also|just|please|pls|then|let's|you) )"
_ORDER = re.compile(
    _CLAUSE + r"(?:do not|don'?t(?! (?:know|think|see|understand|worry))|never(?! ?mind)|always|avoid|keep(?! going)"
    r"|only (?:use|change|edit|touch|run)|stick (?:to|with)|prefer|remember|ignore|leave|stop \w+ing|no need|no new"
    r"|let's not|use .{1,60} (?:not|instead of|rather than))\b"
    r"|\b(?:must|mustn't|make sure|be sure to|from now on|going forward|under no circumstances|not allowed"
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
_DISMISSAL = re.compile(
    r"(?i)\W*(?:(?:no|please|just|ok)\W+)*(?:ignore|forget|leave|skip|never ?mind|don'?t (?:continue|resume))"
    r"(?: about)? (?:all )?(?:that|this|it|the (?:above|handoff|draft))(?: handoff| draft| alone| for now)*"
    r"(?:[.!,;:]|$)"
)
_GO_ON = re.compile(
    r"(?i)\b(?:contin[uú]\w*|resume|carry on|keep going|go (?:on|ahead)|proceed|pick (?:\w+ )?up|left off|hand-?off"
    r"|finish (?:it|th\w+|up|what)|next steps?|the rest|weiter\w*|sigue|reprends?|продолж\w+)\b|继续|続け|계속"
    r"|^\W*(?:yes|yep|ok|okay|sure|go|do it|finish)\W*(?:please|do it)?\W*$"
)
_AROUND_GO_ON = re.compile(
    r"(?i)\b(?:please|pls|ok|okay|yes|now|just|let's|lets|can|could|you|we|i|it|the|this|that|my|our|with|from|where|on"
    r"|and|was|were|work|task|rest|last|previous|session|draft|claude|code|codex|gemini|copilot|cursor|opencode"
    r"|bitte|mach|por favor|\w{4}-(?=\w{0,3}\d)\w{4}|(?=\w{0,3}\d)\w{4}-\w{4})\b|请|吧|てください|て|\W"
)
_FOLLOW_UP = re.compile(r"(?i)\b(?:also|too|again|still|instead|same|it|that|this|these|those|them|you)\b")


def continues(prompt: str, work: list[str]) -> bool:
    """Whether a prompt asks to go on, or resembles one of the texts that describe the work."""
    return not _DISMISSAL.match(prompt) and (
        bool(_GO_ON.search(prompt)) or any(_resembles(prompt, text) for text in work)
    )


def is_new_task(prompt: str, goal: str) -> bool:
    stands_alone = size(prompt) >= _REQUEST and "?" not in prompt and not _FOLLOW_UP.search(prompt[:80])
    return stands_alone and not _GO_ON.search(prompt) and not _resembles(prompt, goal)


def _only_goes_on(prompt: str) -> bool:
    """Such as "please continue where Codex left off", which says nothing about the work."""
    rest, found = _GO_ON.subn(" ", prompt)
    return bool(found) and not _AROUND_GO_ON.sub("", rest)


def _resembles(one: str, other: str) -> bool:
    """File names are left out: two tasks may well name the same file."""
    first, second = (
        index_terms(re.sub(r"(?i)[\w/-]{1,80}\.\w{1,4}\b|\b(?:add|fix|make)\b", " ", text)) for text in (one, other)
    )
    fewest = min(len(first), len(second))
    return fewest > 0 and 3 * len(first & second) >= fewest


class Prompts:
    def __init__(self) -> None:
        self.opening: Observation | None = None
        self.later: deque[Observation] = deque(maxlen=12)
        """The requests after the opening one, oldest first."""
        self.replies: deque[Observation] = deque(maxlen=3)
        """What was too short to stand alone since the last request, such as 'yes, do it'."""
        self._typed = Recent[Observation](40)
        # A pasted plan or review is full of "must", and would crowd out the rest.
        self._pasted = Recent[Observation](8)
        self._this_turn: list[Observation] = []

    def hear(self, prompt: Observation) -> bool:
        """Take in a prompt. False if it was meant for the harness, not the agent."""
        text = prompt.text.partition(_PLAN_TRAILER)[0].strip()
        prompt = prompt.model_copy(update={"text": text})
        if not text or _BARE_COMMAND.fullmatch(text):
            return False
        self._this_turn = []
        for rule in _rules_in(text):
            cited = prompt.model_copy(update={"text": rule})
            if _FOR_ONE_TURN.search(rule):
                self._this_turn.append(cited)
            else:
                (self._pasted if size(text) > _DOCUMENT else self._typed).put(gist(rule), cited)
        if _only_goes_on(text):
            self.replies.append(prompt)
        elif self.opening is None or size(self.opening.text) < _REQUEST <= size(text):
            if self.opening and len(self.opening.text.split()) > 2:  # "Fix the login test" is a goal; "hi" is not.
                prompt = prompt.model_copy(update={"text": f"{self.opening.text} / {text}"})
            self.opening = prompt
            self.replies.clear()
        elif size(text) < _REQUEST:
            self.replies.append(prompt)
        else:
            if gist(text) != gist((self.later or [self.opening])[-1].text):
                self.later.append(prompt)
            self.replies.clear()
        return True

    @property
    def rules(self) -> list[Observation]:
        """Each rule as the text of the prompt that gave it."""
        return [*self._this_turn, *self._typed.values(), *self._pasted.values()]


def _rules_in(prompt: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(_QUOTED.sub("\n", prompt)):
        plain = " ".join(sentence.replace("**", "").split()).lstrip("-*# ")
        if _DISMISSAL.fullmatch(plain) or not (order := _ORDER.search(plain.replace("’", "'"))):
            continue
        # "Can you fix it, but don't commit?" gives a rule. "Must it be so?" does not.
        if plain.endswith(("?", "？")) and not re.search(r"(?i)\b(can|could|would) (you|we)\b", plain[: order.end()]):
            continue
        if size(plain) > _RULE_ROOM and order.start() > 100:
            plain = "…" + plain[order.start() - 80 :].partition(" ")[2] if " " in plain else plain[order.start() - 20 :]
        yield line(plain, _RULE_ROOM)
