"""Where no heading settles it, several weak cues together say which text is work to do, or describes the work."""

import re
from collections.abc import Iterable, Iterator

from handoff.adapters.markdown.headings import STEPS, topic_of
from handoff.adapters.markdown.items import is_order, items_of
from handoff.adapters.markdown.outline import TextSection

# The scores from which a section gives the steps, a section is pointed to, and a sentence goes into the goal.
LIKELY = 4
POSSIBLE = 3
DESCRIPTIVE = 5

_Cues = tuple[tuple[float, re.Pattern[str]], ...]


def _cues(*rows: tuple[float, str]) -> _Cues:
    return tuple((weight, re.compile(words, re.IGNORECASE)) for weight, words in rows)


_AHEAD = (
    r"\b(?:next(?!\.js)|todo|tbd|pending|remain\w*|not yet|still|awaiting|unverified|untested|needs? to|falta\w*"
    r"|pendiente|pendente|noch|нужно|chưa)\b|다음|예정|필요|미완|次[にのは回]|未|待|需要|[⬜🔲⏳☐]"
)
_HEADING_AHEAD = _cues(
    (2, _AHEAD),
    (2, r"\b(?:open|gaps?|missing|then|priorit\w+|actions?|tasks?|continue|before|must|needs?|not|to (?:do|finish))\b"),
    (-3, r"\b(?:how|set(?:ting)? ?up|install\w*|run(?:ning)?|usage|commands?|workflow|flow|architecture|if|when)\b"),
    (-3, r"\b(?:done|completed?|shipped|fixed|resolved|previous|not to|do not|why)\b|✅|완료|完了|已完成"),
)
_LINE_AHEAD = _cues((2, _AHEAD), (-3, r"^\W*+\w{3,}ed |✅|^\W*+(?:never|always|do not|don't) "))
_DESCRIBES = _cues(
    (3, r"^[^,;:]{1,40} (?:is (?:now )?an?|es una?|é uma?|est une?|ist eine?|è una?|là|— это) |^.{1,30}是一[个款個]"),
    (2, r"^(?:an?|una?|uma?|une|eine?|building|we(?:'re| are) building) "),
    (2, r"\b(?:app|application|platform|tool|library|(?:web)?site|game|service|system|dashboard|bot|plugin|extension"
        r"|pipeline|engine|simulator|pwa|saas|cli|aplica\w+|plataforma|sistema|juego|jogo)\b"
        r"|アプリ|ゲーム|ツール|系统|平台|工具|应用|游戏|앱|서비스|플랫폼|게임"),
    (1, r"\b(?:for|that|which|lets|helps|para|pour|für|для)\b"),
    (-3, r"\b(?:commit\w*|branch|merged|pushed|pass(?:es|ing|ed)|fixed|bug|error|session|not|never|must|if)\b|20\d\d-"),
    (-1, r"`|https?:"),
)  # fmt: skip


def likeliest_steps(sections: Iterable[TextSection]) -> tuple[float, TextSection]:
    """The section that reads most like work to do, with its score."""
    scored = ((_ahead(section), section) for section in sections if section.title and section.blocks)
    return max(scored, key=lambda pair: pair[0], default=(0, TextSection()))


def describes(sentence: str, heading: str, name: str, position: int) -> float:
    """How much a sentence reads like an account of what is being built. `position` counts sections from the top."""
    score = _score(_DESCRIBES, sentence) + {"goal": 4, "overview": 3}.get(topic_of(heading) or "", 0)
    return score + bool(name and sentence.lower().startswith(name.lower())) + (1 if position < 2 else -1)


def walk(section: TextSection) -> Iterator[TextSection]:
    yield section
    for child in section.children:
        yield from walk(child)


def _ahead(section: TextSection) -> float:
    items = items_of(section.blocks)
    lines = [
        -3 if item.done else 4 * (item.done is False) + 3 * is_order(item.text) + _score(_LINE_AHEAD, item.text)
        for item in items
    ]
    heading = _score(_HEADING_AHEAD, section.title) + 2 * (topic_of(section.title) in STEPS)
    return heading + sum(lines) / max(len(lines), 1)


def _score(cues: _Cues, text: str) -> float:
    return sum(weight for weight, pattern in cues if pattern.search(text[:300]))
