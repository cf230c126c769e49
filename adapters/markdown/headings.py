"""What a heading or a label means, in the words that people use for it."""

import re
import unicodedata
from functools import cache
from typing import Literal

from handoff.adapters.markdown import languages

Topic = Literal[
    "goal", "overview", "summary", "done_when", "start", "next", "remaining", "later", "constraints", "blockers",
    "questions", "rejected", "decisions", "completed", "facts", "changed", "reading", "checks", "commands",
    "history", "past", "plan", "resume",
]  # fmt: skip

STEPS: tuple[Topic, ...] = ("next", "start", "remaining", "plan", "resume", "later")  # Most urgent first.

# The first row that fits wins, so the narrow meanings come first: "open decisions" are questions, "not done" is to do.
# Each row has whole words, then words of scripts that glue them to their neighbours.
_WORDS: tuple[tuple[Topic, str, str], ...] = (
    ("past", r"(?:previous|prior|earlier|older|past) (?:sessions?|handoffs?|work|state|status|next steps)|^archived?"
     r"|^(?:previous|prior|earlier|older)(?= )|^previously"
     r"|superseded|obsolete|предыдущ\w+ сесси\w+|архив|sesi[oó]n anterior", "이전 세션|前回|过往|归档"),
    ("history", r"(?:session|work|progress|historical|change) ?(?:log|history)|^history|^log$|^sessions$|история"
     r"|historial", "历史|履歴|이력"),
    ("done_when", r"done when|definition of done|(?:success|acceptance|exit|completion|done) criteria"
     r"|критери\w+ (?:готовности|при[её]мки)", "验收标准|完成标准|完了(?:条件|の定義)|완료 (?:조건|기준)"),
    ("rejected", r"dead ends?|(?:failed|rejected|abandoned) (?:approach(?:es)?|attempts?|options?|ideas?|alternatives?)"
     r"|^rejected|(?:what )?(?:did not|didnt|does not|doesnt) work|what failed|(?:what (?:we |i |was )?|things )tried"
     r"|tried and failed|ruled out|alternatives considered|experiments? log|что не сработало|тупики",
     "失败的?(?:尝试|方案)|已否决|却下|試したこと|실패한 (?:시도|접근)"),
    ("questions", r"(?:open |unanswered )?questions?|(?:open|pending|unresolved) decisions?|unknowns"
     r"|decisions? (?:needed|pending|to make)|(?:открытые )?вопросы|preguntas(?: abiertas)?|offene fragen",
     "待确认|待定|未决|残っている判断|未決|質問|질문|미결"),
    ("changed", r"(?:changed|modified|touched|created|edited|new) files|files? (?:\w+ )?(?:changed|modified|touched"
     r"|created|edited)|измен[её]нные файлы|archivos modificados|file modificati",
     "(?:修改|改动|变更)的?文件|変更(?:した)?ファイル|(?:변경|수정)된? 파일"),
    ("reading", r"files?|docs|references?|resources|read first|файлы|archivos", "文件|ファイル|파일"),
    ("constraints", r"constraints?|rules?|gotchas?|warnings?|cautions?|caveats?|pitfalls?|guardrails?|invariants?"
     r"|^(?:do not|dont|never)(?: touch| change| do)?|what not to do|what (?:\w+ ){1,3}should not do|donts"
     r"|non negotiables?|reminders?|boundaries"
     r"|watch out(?: for)?|traps?|landmines?|out of scope|non goals?|(?:intentionally|deliberately) (?:not|left)"
     r"|load bearing(?: context)?|^critical$|^important$"
     r"|important notes?|ограничения|правила|^важно|не трогать|подводные камни|reglas|restricciones|advertencias"
     r"|alertas|^safety(?: notes)?$|forbidden$|^(?:cod(?:e|ing) )?conventions$",
     "注意(?:事项|事項|点)?|约束|禁止(?:事项|事項)?|规则|制約|주의 ?(?:사항)?|금지 ?(?:사항)?|제약 ?(?:사항)?|규칙"),
    ("later", r"backlog|future(?: work)?|someday|deferred|nice to have|roadmap|next after|^later|^queued",
     "백로그|향후|今後|バックログ|路线图"),
    ("remaining", r"(?:not|partially) (?:yet )?(?:done|completed?|started|implemented|finished|built)|unfinished"
     r"|incomplete|(?:what )?(?:isnt|wasnt|(?:to|must|should) be) (?:done|completed|finished|implemented|built)",
     "未完成|未完了|未実装|未实现|미구현|미완료(?: 작업)?"),
    ("start", r"start here|resume (?:from )?here|pick up here|where to (?:start|pick up|resume)"
     r"|(?:resum(?:e|ption)|pick ?up|continuation) point|^next session$|continue (?:from )?here|where to continue"
     r"|resume (?:checklist|sequence|steps|plan|procedure)|(?:when|on) (?:you )?resum(?:e|ing)",
     "从这里开始|第一(?:步|[个個](?:动作|動作))|즉시"),
    ("resume", r"how to (?:resume|continue|pick (?:this |it )?up)|resum(?:e|ption) (?:instructions|prompt|commands?)"
     r"|to (?:resume|continue)|^resum(?:e|ing)(?: work)?$|(?:quick ?start|workflow|checklist) for (?:the )?next \w+",
     "如何继续|再開(?:方法|手順)|재개 방법"),
    ("next", r"next(?: \w+){0,2} (?:steps?|actions?|tasks?|moves?|priorit(?:y|ies)|work|goals?|focus)"
     r"|^next(?: up)?$|^next sessions?"
     r"|^next(?= (?!js|config|auth|app|router|image))|(?:suggested|recommended|proposed) next(?= )|^tomorrow|^urgent"
     r"|^immediate$|^to fix$"
     r"|^(?:do|to do) (?:first|now)|how (?:to|(?:\w+ ){1,3}should) proceed"
     r"|^(?:immediate|top|first|highest|current) priorit(?:y|ies)|^(?:for|to) (?:the )?next (?:session|agent)$"
     r"|what to (?:do|build|work on)|(?:focus|plan|tasks?|priorities|work|todo) (?:for|of) (?:the )?next \w+"
     r"|^(?:recommended |suggested )next \w+$|^next (?:runs|experiments|milestones?|phase|sprint)$"
     r"|(?:whats|what is|what to do|what comes|do|up) next|(?:first|immediate) (?:actions?|steps?|tasks?)|action items"
     r"|what (?:you |we )?needs? to (?:do|be done|happen)|^priorities|your (?:tasks?|job)"
     r"|следующи\w+ (?:шаги?|задач\w)|(?:что )?дальше|pr[oó]ximos? pas+os?|siguientes? pasos?|prossim\w pass\w"
     r"|nächste schritte|prochaines? étapes?",
     "下一步|接下来|接下來|下一?(?:阶段|階段)|下次|次の(?:ステップ|一手|作業|タスク|アクション)"
     "|次(?:に|回)(?:やる|する)こと|(?:次セッション)?最優先(?:課題|タスク)?"
     r"|^다음$|^次回?$|다음 ?(?:단계|작업|세션(?: 가이드)?|에? ?(?:해야 ?)?할 (?:것|일|작업))"),
    ("completed", r"(?:issues?|bugs?|problems?|blockers?) (?:fixed|resolved|solved)|(?:fixed|resolved) \w+"
     r"|goals? (?:achieved|met)|objectives? completed", "달성한|해결한|已解决|已修复"),
    ("blockers", r"blockers?|blocked(?: on| by)?|blocking(?: issues?)?|(?:known|open|unresolved|outstanding|current"
     r"|remaining) (?:issues?|bugs?|problems?|limitations?)|^issues$|^problems$|setbacks?|^risks?|waiting (?:on|for)"
     r"|(?:whats |what is )?(?:not working|broken)$"
     r"|блокеры|(?:известные )?проблемы|bloqueos|bloqueantes|problemas conocidos|problemi aperti",
     "已知(?:问题|待修复)|阻塞|既知の(?:問題|課題)|ブロッカー|알려진 (?:문제|이슈)|블로커"),
    # In Spanish, "todo" is "everything".
    ("remaining", r"(?<!vive )(?<!está )(?<!sobre )(?<!de )to ?dos?"
     r"|remaining(?: work| tasks?| steps?)?|what remains|(?:whats|what is) left|pending(?: \w+)?"
     r"|outstanding(?: work)?|punch list|open (?:items|tasks|work|threads|loops)|follow ups?|^tasks$|^checklist$"
     r"|^(?:still )?open$|still (?:to \w+|needed)|^needs (?:you|doing|attention)"
     r"|^(?:user|manual|human) (?:actions?|steps)|left to do|loose ends|not (?:yet )?fixed|^planned"
     r"|^secondary priorit\w+"
     r"|^upcoming|(?:whats|what is) missing"
     r"|запланировано|(?:что )?осталось|pendientes?|pendências",
     "待办(?:事项)?|待辦(?:事項)?|待完成|待处理|剩余(?:工作|任务)|遗留|后续|後續|残課題|残タスク|残作業"
     "|(?:남은|추가|잔여|후속) (?:작업|일|과제|문제)|할 일"),
    ("plan", r"^plan$|(?:fix|action|implementation|execution|work) (?:plan|order|priority|strategy|steps)"
     r"|^recommendations$"
     r"|(?:steps|work|changes|actions?) (?:required|needed)|^required (?:steps|work|changes|actions?)|^steps$",
     "实施(?:计划|步骤)|実装する|작업 순서"),
    ("decisions", r"decisions?|decided|решения|decisiones|decisões|decisioni(?: prese)?|entscheidungen",
     "决策|決策|决定|決定(?:事項)?|決着済み?|결정 ?(?:사항)?"),
    ("commands", r"commands (?:run|executed)", "执行的命令"),
    ("checks", r"verification|validation|verified(?! facts| findings)(?: passing)?|how to (?:test|verify)"
     r"|test(?:s|ing)?$"
     r"|test (?:evidence|results?|status)|проверка", "验证(?:方式)?|検証(?:方法)?|검증(?: 방법)?"),
    ("completed", r"completed?|done|accomplish(?:ed|ments)|finished|implemented|shipped|progress so far|what worked"
     r"|what (?:\w+ ){0,2}(?:did|built|fixed|changed|landed|happened)|what got done|changes(?: made)?"
     r"|(?:что )?сделано|выполнено"
     r"|hecho|completado|concluído|erledigt",
     "已完成|更新内容|完成的(?:改动|工作)|已实现|完了|やったこと|入ったもの|(?:今回|(?:当該|この)?セッション中?)の(?:主な)?成果"
     r"|완료(?:된 (?:것|작업)| 결과)?"),
    ("goal", r"goals?|objectives?|^mission|^purpose|^(?:current |active |original |the )?task$|current focus"
     r"|what (?:we|i) ?(?:are|re|were|am|m|was) (?:doing|building|working on)|цел[ьи]|^(?:текущая )?задача"
     r"|objetivos?|obiettivo|objectif|ziel", "目标|目標|目的|我们在做什么|当前任务|當前任務|목표|목적"),
    ("summary", r"state|status|summary|tl ?dr|(?:in )?progress|in flight"
     r"|where (?:we|things|it|i) (?:are|stands?|left off)"
     r"|situation|snapshot|(?:last|latest|this|current) (?:agent )?session|(?:текущее )?состояние|статус|в работе"
     r"|estado(?: actual| atual)?|resumen|stato",
     "状态|狀態|進度|现状|进度|进展|現状|状況|状態|상태|현황|요약|진행 중(?:인 작업)?"),
    ("overview", r"overview|intent|^vision$|^about|^background|^context$|^scope|^project$"
     r"|what (?:this(?: \w+)?|\w+) (?:is|does)$"
     r"|^what is (?:this )?\w+$|^(?:quick|project) (?:context|description)|^(?:the )?product$|^introduction"
     r"|active plan|at a glance|о проекте|^проект$|^контекст|^contexto", "项目定位|概况|概述|简介|背景|概要|개요"),
    ("facts", r"(?:verified )?facts?|findings?|assumptions?|learnings?|lessons(?: learned)?|discoveries"
     r"|hypothes[ie]s|root cause",
     "发现|判明|발견"),
)  # fmt: skip
_FILLER = re.compile(
    rf"\b(?:(?:{languages.SESSION}) \d+|{languages.FILLER})\b|"
    r"\b(?:the|this|that|our|current(?:ly)?|key|main|primary|important|critical|immediate|recommended|suggested"
    r"|project|repo|session|today|work(?:ing)?|what|was|were|is|has|have|been|already|made|locked|so far|overall"
    r"|exact|concrete|single|very|natural|likely|proposed|possible|(?:top|high|highest) priority"
    r"|hard|golden|ground|standing|recently|in(?= this)"
    r"|сегодня|текущ\w+|ключевые|принятые)\b|当前|本次|项目|关键|現在の?|현재|핵심|주요|프로젝트|작업"
)
_NUMBERING = re.compile(r"^\W*+(?:\d{1,2}(?:\.\d{1,2})*[.)]?\s+|[一二三四五六七八九十]+、|\d{1,2}、)")
_ASIDE = re.compile(r"[(\[【][^)\]】]*[)\]】]")
# "Safety and troubleshooting" is mostly the latter, whose long tables must not pass for rules.
_JOINT = re.compile(r"(?:[—–:/&+,|·、与]| - | (?:and|и|y|und|et) )(?! ?troubleshooting)")
_NONE = re.compile(
    r"(?:none|nothing|n a|na|nil|no(?: known| open| current| pending| remaining| outstanding)?"
    r"(?: blockers?| issues?| questions?| tasks| work| items)?|нет|ничего|ninguno"
    r"|nada|nessuno|keine|aucune?|rien|nenhuma?|ninguna|geen|brak"
    r"|(?:미해결 )?없음|없습니다|無し|なし|特になし|无|暂无|没有|無)"
    r"(?: (?:yet|known|currently|so far|right now|at (?:this time|the moment|present)|identified|open|pending|left"
    r"|required|needed|remaining"
    r"|blocking|outstanding))?"
)
_GENERIC = re.compile(
    r"\b(?:de |(?<=[—–:-] )(?:complete|comprehensive|full) )?"
    r"(?:(?:session|project|agent|team|(?:working )?context|cold[ -]start|claude code|claude|ai)[ _-]){0,2}"
    r"hand[ -]?(?:off|over)"
    r"(?:\.md| (?:document|doc|notes?|context|prompt|summary|file|log))?\b"
    r"|(?:项目|会话|工作)?交接(?:文档|说明|记录)?|(?:开发)?接续说明|(?:開発状況)?ハンドオフ"
    r"|(?:セッション|AI)?引き?継ぎ(?:プロンプト|資料|メモ|書)?"
    r"|(?:세션 )?(?:인수인계|핸드오프)"
    r"|(?:журнал )?передач[аи] (?:контекста|сессии|дел)|\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?"
    r"|\b(?:latest|최신|session \d+)\b"
    r"|\b(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?(?: \d\d?\w{0,2})?,? 20\d\d"
    r"|\b(?:for|to) (?:the )?next \w+(?: on this \w+)?"
    rf"|\b(?:{languages.SESSION}) \d+\b|{languages.HANDOFF}",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(
    r"\b(?:do not|donts?|never|not to|out of scope|non goals?|не трогать|backlog|future|someday|deferred|nice to have"
    r"|intentional(?:ly)?|deliberate(?:ly)?|later|next after|possible|optional|ideas|poss[ií]veis|posibles"
    r"|nicht anfassen|ne pas|no tocar|no hacer|não fazer"
    r"|não mexer)\b|禁止|금지"
)
_STATUS_WORD = re.compile(
    r"(?:in ?progress|paused?|partial(?: \w+)?|completed?|done|finished|pending|active|blocked|draft|ready|wip|open"
    r"|(?:not )?started|on hold|ongoing|success|succeeded|failed|in review|needs review|todo|stopped|ok|[\d ]*+"
    r"|\d+ of \d+|en cours|terminé|in arbeit|fertig|en (?:curso|progreso)|em andamento|in corso)"
)
_GREETING = re.compile(
    r"(?:hi|hello|hey|dear|welcome(?: back)?|good (?:morning|evening|luck)|salut|bonjour|hallo|hola|olá|ciao|привет)"
    r"(?: (?:there|all|team|everyone|again|claude|codex|(?:next|future) \w+))?"
    r"|(?:please )?read this(?: file)? first|bitte zuerst lesen"
)
_RANKED = re.compile(
    r"priority order|order of priority|by priority|prioriti[sz]ed|优先级排序|優先順|우선순위", re.IGNORECASE
)
_ESTIMATE = re.compile(
    r"(?:total )?(?:estimated? \w+|(?:time )?estimates?|effort|eta|duration|예상 소요 시간|预计\w+|tiempo estimado"
    r"|tempo estimado)"
)
_LONGEST_HEADING = 200


def topic_of(heading: str) -> Topic | None:
    """The topic that a heading mentions. Of joined topics, the first decides, unless it would hide next steps."""
    if re.search(r"\((?:intentional|deliberate|by design|on purpose)", heading[:_LONGEST_HEADING], re.IGNORECASE):
        return "constraints"
    topics: list[Topic] = []
    for part in _parts(heading):
        topics += [topic for topic, pattern in _patterns() if pattern.search(part)][:1]
    if topics[:1] in (["blockers"], ["questions"], ["later"]):
        topics = [topic for topic in topics if topic in ("next", "remaining")] or topics
    return topics[0] if topics else "remaining" if _RANKED.search(heading[:_LONGEST_HEADING]) else None


def named_topic(heading: str) -> Topic | None:
    """The topic that a heading opens by naming: "Next steps (May)" does, "Parser rules rewritten" does not."""
    return _named(next(iter(_parts(heading)), ""))


def only_names_topic(heading: str) -> bool:
    """Whether nothing is lost when a field's name replaces the heading."""
    return len(heading) <= _LONGEST_HEADING and _named(_words(_NUMBERING.sub("", heading))) is not None


def qualifies_items(heading: str) -> bool:
    """Whether its items would mislead without it: "Drop the table" under "Do not", or a wish under "Someday"."""
    return bool(_QUALIFIER.search(_words(heading[:_LONGEST_HEADING])))


def is_aside(heading: str) -> bool:
    """Whether it heads an estimate, which stands among steps and is not one."""
    return bool(_ESTIMATE.fullmatch(_words(heading[:_LONGEST_HEADING])))


def says_none(text: str) -> bool:
    """Whether a text means "empty", as "None (all merged)" does and "None of the tests pass" does not."""
    opening = re.split(r"[(（—–]|\. | - ", text.strip("-*_( ")[:_LONGEST_HEADING], maxsplit=1)[0]
    opening = re.sub(r"(?i)^(no (?:remaining|pending|outstanding) \w+) (?:in|for) .*", r"\1", opening)
    return "\n" not in text and (bool(_NONE.fullmatch(_words(opening))) or not text.strip("-—–* "))


def is_status_word(text: str) -> bool:
    """Whether a text is only a word such as "paused", or a number, and so says nothing about the work."""
    return len(text) <= _LONGEST_HEADING and bool(words := _words(text)) and bool(_STATUS_WORD.fullmatch(words))


def is_greeting(text: str) -> bool:
    return len(text) <= _LONGEST_HEADING and bool(_GREETING.fullmatch(_words(text)))


def key_as_heading(key: str) -> str:
    """Return `next_steps`, `next-steps` or `nextSteps` as "Next steps"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", key).split()).capitalize()


def subject_of(title: str) -> str:
    """What a title says beyond "Session handoff" and a date."""
    if len(title) > _LONGEST_HEADING:
        return title
    subject = re.sub(r"\((?:\w+ )?\W*\)", "", _GENERIC.sub("", title)).strip(" —–-:|,·：→")
    subject = subject[1:-1] if re.fullmatch(r"\([^()]*\)", subject) else subject
    return " ".join(subject.split()) if re.search(r"[^\W\d_]", subject) else ""


@cache
def _patterns() -> list[tuple[Topic, re.Pattern[str]]]:
    # A topic with two rows has its broad meaning in the later one, and that is where the other languages go.
    last: dict[str, str] = {topic: words for topic, words, _ in _WORDS}
    more = {last[topic]: f"|{words}" for topic, words in languages.HEADINGS.items() if topic in last}
    return [(topic, re.compile(rf"\b(?:{words}{more.get(words, '')})\b|{glued}")) for topic, words, glued in _WORDS]


def _named(words: str) -> Topic | None:
    bare = " ".join(_FILLER.sub(" ", words).split())
    return next((topic for topic, pattern in _patterns() if pattern.fullmatch(words) or pattern.fullmatch(bare)), None)


def _parts(heading: str) -> list[str]:
    text = unicodedata.normalize("NFKC", heading[:_LONGEST_HEADING])
    text = _ASIDE.sub(" ", _NUMBERING.sub("", text)).strip() or text
    text = re.sub(r"`[^`]*`(?=.)|(?<=.)`[^`]*`|\d{4}[-/.]\d\d?[-/.]\d\d?", " ", text)
    return [words for part in _JOINT.split(text.lower()) if (words := _words(part))]


def _words(text: str) -> str:
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text).lower())
    return " ".join(re.findall(r"[^\W_]+", text))
