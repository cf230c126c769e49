"""Most files state no goal. Choose the words in them that come closest to one."""

import re
from collections.abc import Iterable

from handoff.adapters.markdown import headings, languages
from handoff.adapters.markdown.items import introduces, is_order
from handoff.adapters.markdown.outline import Block, TextSection, label_of
from handoff.adapters.markdown.packets.cues import DESCRIPTIVE, describes
from handoff.gateway.base.text import clip, size

NO_GOAL = "The imported file states no goal."
_TOPIC_LABEL = re.compile(
    r"(?:current |active |session )?(?:session|topic|focus|title|subject|phase|feature|milestone|scope|work(?:stream)?)"
    r"|description|proje[ck]t|projeto?|proyecto|progetto|проект|тема|项目|專案|プロジェクト|프로젝트|主题|주제",
    re.IGNORECASE,
)
# The words of a title that are about the document, and not about the work.
_PAPERWORK = re.compile(
    rf"\b(?:{languages.SESSION}|{languages.PAPERWORK}|sessions?|next|new|fresh|last|current|previous|continue"
    rf"|continuation"
    r"|resume|start|quick|here|read|first|notes?|guide|tasks?|plan|prompt|brief(?:ing)?|summary|status|state|context"
    r"|document(?:ation)?|report|log|checkpoint|compaction|point|project|agents?|ai|claude|codex|code|chat|developer"
    r"|development|dev|reviewer|implementer|engineering|technical|work|progress|instructions|updated?|end|of|for|the|to"
    r"|and|goals?|phase|restart|todo|md|[ap]m|utc|v?\d\w*)\b"
    r"|다음|세션|시작|가이드|문서|인계|작업|次回?の?|セッション|作業|メモ|開発|コンテキスト|規約|下一?[次个]|会话|项目"
    r"|文档"
    r"|工作|记录|開發"
    r"|开发|文件",
    re.IGNORECASE,
)
_ABOUT_THE_FILE = re.compile(
    r"\b(?:this (?:file|doc(?:ument)?|hand-?(?:off|over)|note)|hand-?off\.md|read (?:this|it|memory|`)"
    r"|(?:next|new|fresh) (?:session|chat|agent|window|context)|to (?:resume|pick up)|last updated|copy and paste"
    r"|(?:working|living) doc(?:ument)?"
    r"|documento de|(?:этот )?файл для)\b|새 세션|세션 간|新会话|本文[档件]|이 (?:문서"
    r"|파일)|この(?:ファイル|文書|ドキュメント)|est[ea] (?:documento|archivo|arquivo)",
    re.IGNORECASE,
)
# "Branch: main" or "Last updated 3 March by Ana", as a whole part of a title. "Last updated column is wrong" is none.
_TITLE_STAMP = re.compile(
    r"(?:^|(?<=[—–|·(,:])|(?<= - ))[^\w(]{0,6}+"
    r"(?:(?:current |git |on )?branch(?:\**+[:：][* ]*+| (?=`|[\w.-]++/))[`\w./#-]++(?= *+(?:$|[—–|·(),@]|- ))"
    r"|_?(?:(?:last[ -])?(?:updated?|modified|edited)|generated)\**+"
    r"(?:[:：](?=[^—–|·]{0,20}\d)| (?:by|on|at|today|yesterday)\b| (?:[a-z]{3,9}\.?,? )?\d)(?:(?! - )[^—–|·\n])*+)",
    re.IGNORECASE,
)
_ON_BRANCH = re.compile(r"(?:On b|B)ranch `")
_SUBTITLE = re.compile(r"(?:> ?)?\*\*((?:[^*:：\d\s]++ ){3}[^*:：\d]++)\*\*")
_FINISHED = re.compile(r"\b(?:shipped|completed?|done|released)\b", re.IGNORECASE)
_HEADING_LINE = re.compile(r"^(.{1,55})\n")  # A longer first line is half of a wrapped sentence.
_COMMAND = re.compile(
    r"```|.{0,40}?(?:^|[ `])(?:/[a-z]++[:-][a-z-]++(?![/.]\w)|git (?:pull|fetch|status|checkout)|cd )|(?:This|Each) "
)
_DETAILS = re.compile(r" \((?:id|priority): .*")
_RANK = re.compile(
    r"^[^:\n]{0,30}\b(?:priority|priorities|order|reihenfolge|ordre|orden|ordem|backlog|순서)\b[^:\n]{0,40}: ", re.I
)
_COVERS = re.compile(
    r"This (?:hand-?(?:off|over)|doc(?:ument)?|file|note)(?: document)? (?:captures|covers|describes|summari[sz]es"
    r"|tracks) (?:the )?(?:current )?(?:state|status|progress) (?:of|for|on) (.+)",
    re.DOTALL,
)
_MOST_SECTIONS = 60
_LONGEST_NAME = 3
_LONGEST_BARE_TITLE = 5


def says_something(text: str) -> bool:
    if text.startswith("<!--") or (_TITLE_STAMP.match(text) and not _length(_TITLE_STAMP.sub("", text))):
        return False
    label = label_of(text)
    return text.isdigit() or not (headings.is_greeting(text) or headings.is_status_word(label[1] if label else text))


def is_request(block: Block) -> bool:
    """Whether an untitled text opens with a sentence, rather than with a stamp such as "Date: 2026-05-01"."""
    label = label_of(block.text)
    stamp = label and (len(label[1].split()) < 3 or label[0].lower() in ("title", "date", "last updated"))
    return block.kind == "text" and not stamp


def work_in(title: str) -> str:
    """The parts of a title that name the work: "Lumen" in "🚀 Next session guide - Lumen (v2)"."""
    if _TITLE_STAMP.search(title):
        title = _TITLE_STAMP.sub("", title).replace("()", "").strip(" (,")
    parts = re.split(r"( *[—–|·：] *| +- +|: +| +(?=\())", headings.subject_of(title))
    kept = [gap + part for gap, part in zip(["", *parts[1::2]], parts[::2], strict=True) if _length(part)]
    return re.sub(r"^[^\w(<`\"'「【\[/.]+", "", "".join(kept).removeprefix(". ")).strip(" -")


def stand_in(
    title: str,
    intro: list[Block],
    overviews: list[TextSection],
    states: list[TextSection],
    steps: list[str],
    done: list[str],
    sections: list[TextSection],
) -> str:
    """A title that says what to do; or else what the work is, joined with the task at hand."""
    subject = work_in(title)
    longest = _LONGEST_NAME if is_order(subject) else _LONGEST_BARE_TITLE
    if _length(subject) > longest and not _FINISHED.search(subject):
        return subject
    # A paragraph that ends in a colon says nothing without the list below it.
    state = _telling(
        text for text in _first_paragraphs(states) if not text.partition(". ")[0].rstrip("*").endswith(":")
    )
    about = _about(intro, overviews) or _description(sections, subject)
    step = _task_at_hand(steps)
    if _length(subject) >= _LONGEST_NAME and not about and not step:
        # The subject may be a phase that is over, so a command is better than no step.
        command = next(iter(_telling(map(_headline, steps[:1]))), "")
        return f"{subject}. Next: {command}" if command else subject
    last = next((f"Last worked on: {line}" for line in _telling(map(_headline, done)) if _length(line) > 1), "")
    sentence = next((line for line in state if _length(re.sub("`[^`]*`", "", line)) > 2), "")
    if about:
        sentence, step = about, step if is_order(step) else ""
    elif step and _FINISHED.search(subject):
        sentence = sentence or subject
    elif step and _length(subject) > _LONGEST_NAME:
        sentence = subject
    elif step and last and not (subject or sentence) and _length(step) < _LONGEST_BARE_TITLE:
        return f"{step.rstrip('.。')}. {last}"  # A few words do not say what they are a step of.
    line = sentence or step or (state[0] if state and not subject else last)
    if not line and 0 < len(subject.split()) < _LONGEST_NAME:  # A bare name would pass for a goal.
        openings = _telling(block.text for section in states for block in section.blocks[:1])
        line = next((f"State: {line}" for line in openings if _length(line) > 2), NO_GOAL)
    line = _introduced(subject, line) or NO_GOAL
    return f"{line.rstrip('.。')}. Next: {step}" if sentence and step and step not in line else line


def is_about_the_file(text: str) -> bool:
    return bool(_ABOUT_THE_FILE.search(text[:400]))


def _introduced(subject: str, line: str) -> str:
    """The line after its subject, or only one of them if it repeats the other."""
    if subject.lower().removesuffix(" project") in line.lower():
        return line
    ours, theirs = (set(re.findall(r"\w{3,}", _PAPERWORK.sub(" ", text).lower())) for text in (subject, line))
    if len(ours & theirs) >= max(2, 0.7 * len(ours)):
        return line
    return subject if not line or len(ours & theirs) >= max(2, 0.7 * len(theirs)) else f"{subject}: {line}"


def _about(intro: list[Block], overviews: list[TextSection]) -> str:
    """What the file gives as its topic, if anything."""
    opening = [*intro, *(block for section in overviews for block in section.blocks[:3])]
    topics = _telling(_topics(opening))
    about = [topic for topic in topics if _length(topic) > _LONGEST_NAME + 1] + topics
    about += _telling(_first_paragraphs(overviews))
    about += _telling(found[1] for block in intro[:1] if (found := _SUBTITLE.fullmatch(block.text)))
    about += _telling(found[1] for block in opening if (found := _COVERS.match(block.text)))
    return about[0] if about else ""


def _task_at_hand(steps: list[str]) -> str:
    tasks = (_RANK.sub("", step.split(". Next: ", 1)[-1]) for step in steps[:3])
    # A command says how to go on, and not what for.
    return next(iter(_telling(_headline(task) for task in tasks if not _COMMAND.match(task))), "")


def _headline(item: str) -> str:
    return _DETAILS.sub("", _HEADING_LINE.sub(r"\1\n\n", item))


def _description(sections: list[TextSection], name: str) -> str:
    """The sentence that best says what is being built, if any is good enough."""
    scored = [
        (describes(line, section.title, name, position), line)
        for position, section in enumerate(sections[:_MOST_SECTIONS])
        for line in _telling(block.text for block in section.blocks if block.kind == "text" and not introduces(block))
        if _length(line) > 2
    ]
    score, line = max(scored, key=lambda pair: pair[0], default=(0, ""))
    return line if score >= DESCRIPTIVE else ""


def _topics(blocks: list[Block]) -> Iterable[str]:
    """The values of labels such as "Focus:" and "Project:", where they are more than a name."""
    for block in blocks:
        for line in block.text.split("\n"):
            label = label_of(line)
            if label and _TOPIC_LABEL.fullmatch(label[0]) and _length(re.sub(r"\S*[/\\`]\S*", "", label[1][:400])) > 1:
                yield f"{label[0]} {label[1]}" if label[1][0].isdigit() else label[1]


def _first_paragraphs(sections: list[TextSection]) -> Iterable[str]:
    """Without stamps such as "**Deadline:** Sunday", though "Lumen: a photo sorter for ..." is a sentence."""
    for block in (block for section in sections for block in section.blocks[:1] if block.kind == "text"):
        label = label_of(block.text)
        if label and label[0].endswith("?"):
            yield label[1]
        elif not label or (block.text[0].isalpha() and len(label[1].split()) > 12):
            yield block.text


def _telling(texts: Iterable[str]) -> list[str]:
    lines = (_opening(text) for text in texts if says_something(text) and not headings.says_none(text))
    return [
        line
        for line in lines
        if says_something(line) and not (_ON_BRANCH.match(line) or headings.says_none(line) or is_about_the_file(line))
    ]


def _length(text: str) -> int:
    """How many of its words are about the work."""
    text = _PAPERWORK.sub(" ", text.replace("_", " "))
    glued = len(re.findall(r"[\u3040-\u9fff]", text)) // 4  # Those scripts have no spaces.
    return sum(bool(re.search(r"[^\W\d_]", word)) for word in text.split()) + glued


def _opening(text: str) -> str:
    """The first sentence, or as much of it as makes a goal."""
    # "**What got done.** ..." is a heading run into its text. A label such as "Do not:" is part of the sentence.
    if (label := label_of(text)) and text.startswith(f"**{label[0]}.**") and not headings.qualifies_items(label[0]):
        text = label[1] or text
    paragraph = re.split(r"\n(?=\s*+(?:[-*+`]|\d+\.)|\n)", text[:400], maxsplit=1)[0]
    paragraph = " ".join(re.sub(r"(?m)^> ?|\*\*", "", paragraph).split())
    paragraph = re.sub(r"^See .*?\. (?=[A-Z])", "", paragraph)  # A pointer to another file.
    sentence = re.split(r"(?<=[^\d\s]{2}[.!?]) (?=[A-ZА-Я])|(?<=。)|(?<=다\.) ", paragraph, maxsplit=1)[0]
    sentence = re.sub(r"^(?:Goal|Next|Start with|(?:Priority|Step) \d): |^\d\. ", "", sentence.rstrip(":： "))
    if row := re.match(r"# \d+; \w+: ([^;]+)", sentence):  # A numbered row of a table.
        sentence = row[1]
    return sentence if len(sentence) <= 240 else clip(sentence, size(sentence[:240]))
