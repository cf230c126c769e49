"""What the user's prompts say: which of them ask for work, and which sentences are standing rules."""

import re
from collections.abc import Iterator

_WRAPPERS = re.compile(
    r"<(system[-_]\w+|ide_\w+|local-command-\w+|command-message|task-notification|bash-\w+|environment_context"
    r"|user_instructions|turn_aborted|teammate-message|handoff[\w-]*)\b.*?(</\1>|\Z)|\[Request interrupted[^\]]*\]"
    r"|</?command-(name|args)>",
    re.DOTALL,
)
_NOT_THE_USER = ("This session is being continued", "Caveat:", "Base directory for this skill", "# AGENTS.md instr")
_CODE = re.compile(r"```.*?(```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n")
_RULE = re.compile(
    r"\b(never|always|must|do not|don'?t|dont|avoid|make sure|shouldn'?t|should not|from now on|remember"
    r"|nunca|siempre|sempre|jamais|toujours|niemals|nie|immer|никогда|всегда)\b|不要|必须|禁止|ないで|必ず|하지 마|반드시",
    re.IGNORECASE,
)
_SUBSTANTIAL = 25  # Bytes, so that a short sentence in Chinese counts as it would in English.


def own_words(prompt: str) -> str:
    """The prompt without what the harness put around it."""
    text = _WRAPPERS.sub(" ", prompt).strip()
    return "" if text.startswith(_NOT_THE_USER) else text


def asks_for_work(prompt: str) -> bool:
    return len(prompt.encode()) >= _SUBSTANTIAL


def rules_in(prompt: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(_CODE.sub("\n", prompt)):
        if _RULE.search(sentence) and not sentence.endswith(("?", "？")):
            yield sentence.strip(" -*\t")
