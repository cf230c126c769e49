"""Secrets known by the name that they are assigned to."""

import re
from collections.abc import Iterator

from handoff.gateway.base.redaction import languages
from handoff.gateway.base.redaction.finders import CHAR, MARK, WINDOW, Secret, is_all, read_at, regex
from handoff.gateway.base.redaction.names import NAME_HINTS, NAME_LIMIT, Name, meaning_of
from handoff.gateway.base.redaction.tables import by_table
from handoff.gateway.base.redaction.values import is_code, is_secret, looks_secret

_CJK_VALUE = rf" ?[:：=是为為は는]{{1,2}} ?[\"'`]?({CHAR}+)"
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
_NAME_REST = r"[\w\xc0-\u052f-]{0,20}+(?: πρόσβασης)?+"
_FOREIGN_NAME_BACKWARDS = r"(?iu:" + "mot de passe"[::-1] + "|" + "κωδικός "[::-1] + r"|[a-z\d_\xc0-\u052f-])*"
_QUOTE = r"(?:[bfur]?(?P<quote>\\{0,3}[\"'`])|[„“‘«]\xa0?)?(?=[!-~\xc0-\u052f]|(?<=[\"'])[^\s])"
# What may stand between a name and its value, in code, configuration, Markdown, XML, a command or a sentence.
_ASSIGNMENT = (
    rf"{_NAME_REST}(?P<sign>"
    r"(?:\\{0,3}[\"']\]?|[`*]{1,3})?[ \t\xa0\u202f]{0,40}+"
    r"(?:: ?[Ss]tr(?:ing)? ?=|=>|[:?]=|[:：]\*\*|[:：](?!:| [|>][+-]?\r?\n)|=(?!=))[ \t\xa0]{0,40}"
    r"|\"?\r?\n[ \t]{0,40}value: |\" value=|>(?=[^<\n]{1,200}</)|(?P<verb> (?:is|was) )"
    rf"| ){_QUOTE}"
)
_ASIDE = (
    r" ?\([^()\n]{1,60}+\)| \[[^\]\n]{1,60}+\]|,[^,\n]{1,40}+,"
    rf"| (?:{languages.FOR})(?: [^\s:=]{{1,40}}+){{1,5}}?"
    rf"| (?:admin|root|staging|prod|dev|test|[A-Z]{{2,8}}|[а-я]{{2,20}}+)"
)
# Looser ways to say it, which only count before a value that looks like a secret.
_MENTION = (
    rf"{_NAME_REST}(?P<sign>[`*]{{0,3}}+(?:{_ASIDE})?[`*]{{0,3}}+"
    rf"(?:[ \xa0\u202f]?[:=]\*{{0,2}}+[ \xa0]?|(?P<verb> (?:{languages.IS}):? )| (?:[—–→-]|->) )(?:\*\*)?"
    r"|:(?: [|>][+-]?)?\r?\n(?:```\w{0,9}\r?\n)?[ \t]{0,40}+(?=\S{1,200}+\r?(?:\n|$))"
    r"|[\"'], ?(?=[\"'])| encoding=\"\w{1,9}\">| )"
    rf"(?=[^\s\d!#$%&]{{0,40}}+[\d!#$%&]){_QUOTE}"
)
_CELL_END = (
    rf"{_NAME_REST}(?P<sign>)[`*\"]{{0,3}}+(?: \([^()\n]{{1,40}}+\))?[`*]{{0,3}}+"
    r"(?: {0,60}+(?P<drawn>[|│])|(?P<plain>\t|[,;](?=[\w\"]))|(?=\r?\n))"
)
# Most hints are in a path, in code or in a sentence. One match of this rules out many, where the above take three.
_IN_PASSING = rf"{_NAME_REST}(?:[./)]|[;,]\r?\n|(?<=[a-z]),? [A-Za-z][^\n\d!#$%&:=|│]{{0,200}}+(?m:$))"
_PROSE_AFTER_FLAG = (
    r"-.*|[A-Z_]+|(?:flag|option|argument|parameter)s?|switch|and|was|for|with|when|the|but|instead|can|does|from|via"
)
_BRACED = r"\{(?![A-Za-z_]*\})[^}\n]*\}"  # How ODBC quotes a value.


def by_name(text: str, lower: str) -> list[Secret]:
    found: list[Secret] = []
    named_cells: list[tuple[int, str]] = []
    for hint in NAME_HINTS:
        if hint in lower:
            found += _after_each(hint, lower, text, named_cells)
    for hint, searched in languages.hints_in(text, lower):
        found += _after_each(hint, searched, text, named_cells)
    if named_cells:
        found += by_table(text, named_cells)
    return found


def _after_each(hint: str, searched: str, text: str, named_cells: list[tuple[int, str]]) -> Iterator[Secret]:
    """The values after each `hint`. A name that fills a table's cell is added to `named_cells`."""
    if hint in languages.CJK_PASSWORDS:
        for match in regex(hint + _CJK_VALUE).finditer(text):
            if is_secret("password", match[1], literal=False):
                yield Secret("password", *match.span(1))
        return
    after, in_passing = 0, regex(_IN_PASSING).match
    while (at := searched.find(hint, after)) >= 0:
        after = at + len(hint)
        if in_passing(text, after) and "--" not in text[max(0, at - NAME_LIMIT) : at]:
            continue
        if secret := _value_after(text, after):
            yield secret
            after = secret.end
        elif delimiter := _cell_delimiter(text, after):
            named_cells.append((at, delimiter))


def _value_after(text: str, at: int) -> Secret | None:
    if match := regex(_ASSIGNMENT).match(text, at):
        lead, name = _name_before(text, match.start("sign"))
        # A space alone assigns only after a flag or a variable's name.
        assigns = match["sign"] != " " or name.startswith(("--", "aws_")) or ("_" in name and name.isupper())
        if assigns and (meaning := _meaning(lead, name)) and (secret := _value(text, match, lead, name, meaning)):
            return secret
    if match := regex(_MENTION).match(text, at):
        lead, name = _name_before(text, match.start("sign"))
        meaning = _meaning(lead, name)
        is_verb = name.lower() == "pass" and not lead.endswith("<")  # "Tests pass in 3m20s"
        if meaning and meaning.kind not in ("credential", "authorization") and not is_verb:
            return _value(text, match, lead, name, meaning._replace(doubtful=True))
    return None


def _cell_delimiter(text: str, at: int) -> str | None:
    if not (match := regex(_CELL_END).match(text, at)):
        return None
    lead, name = _name_before(text, match.start("sign"))
    delimiter = match["drawn"] or match["plain"] or lead.rstrip('" `*')[-1:]
    return delimiter if delimiter in ("|", "│", "\t", ",", ";") and _meaning(lead, name) else None


def _name_before(text: str, end: int) -> tuple[str, str]:
    """What leads up to the name that ends at `end`, and that name."""
    before = text[max(0, end - NAME_LIMIT) : end]
    lead = before.rstrip(_NAME_CHARACTERS)
    if lead[-1:] > "\xbf" or lead.endswith((" de ", " DE ")):
        lead = before[: len(before) - len(read_at(_FOREIGN_NAME_BACKWARDS, before[::-1], 0, NAME_LIMIT))]
    return lead, before[len(lead) :]


def _meaning(lead: str, name: str) -> Name | None:
    return meaning_of(f"api_{name}" if lead[-4:].lower() == "api " else name)


def _value(text: str, match: re.Match[str], lead: str, name: str, meaning: Name) -> Secret | None:
    sign, quote, start = match["sign"], match["quote"], match.end()
    kind, doubtful = meaning
    if lead.endswith(MARK) or (lead.endswith("${") and sign.startswith(":")):
        return None

    if sign == "=" and lead.endswith(";") and not quote and (braced := read_at(_BRACED, text, start, start + 64)):
        return None if MARK in braced else Secret(kind, start, start + len(braced))

    extent = _extent(lead, sign, quote)
    value = whole = read_at(extent, text, start, start + WINDOW)
    in_sentence = match["verb"] is not None or (sign == " " and not name.startswith("--"))
    if quote:
        literal = len(whole) == WINDOW or text.startswith(quote, start + len(whole))
        if not literal:
            value = whole.partition(" ")[0]
        if is_all(r"[),;\]}+.%]\D*", value):  # The quote ended a string, as in input("Password: ").
            return None
        literal = literal and not in_sentence and quote != "`"
    else:
        if not whole.startswith(("{", "<")):
            value = regex("</|<br").split(whole)[0].rstrip(".,;:)]}>»*") if doubtful else whole.rstrip(".,;:)]}>»")
        end = start + len(value)
        literal = not in_sentence and _is_literal(lead, name, sign, value, text[end : end + 1])
    if in_sentence and not doubtful and not regex(r"[A-Za-z]\d|\d[A-Za-z!@#]").search(value):
        return None
    judged_as = "secret" if kind == "token" and sign == "=" and name.isupper() else kind
    if not (looks_secret(kind, value) if doubtful else is_secret(judged_as, value, literal=literal)):
        return None
    if len(whole) == WINDOW:
        value = read_at(extent, text, start, len(text))
    return Secret(kind, start, start + len(value))


def _extent(lead: str, sign: str, quote: str | None) -> str:
    """The pattern for a value, by the syntax around its name."""
    if quote:
        return rf"(?:(?!{re.escape(quote)})(?:\\.|[^\n]))*"
    if sign.endswith(">") and not sign.endswith(("=>", "->")):
        return r"[^<\n]*"
    if sign == "=" and lead.endswith(";"):  # ODBC and JDBC
        return rf"(?:(?!;){CHAR})*"
    if sign == "=" and lead.endswith(("?", "&")):  # A query
        return rf"(?:(?![&#)]){CHAR})*"
    # A comma or the like may be part of a password, unless another assignment follows it.
    return rf"(?:(?![,;&]\w{{1,30}}=|\)\.){CHAR})*"


def _is_literal(lead: str, name: str, sign: str, value: str, following: str) -> bool:
    """Whether an unquoted value is data, as opposed to code or prose."""
    if sign == "=" and name.isupper():  # An environment
        return not is_all(r"(?:os|process|settings|config|self)\..*|[a-z_]+\(.*|[A-Z]+(?:_[A-Z]+)+", value)
    if is_code(value):
        return False
    if sign == "=":  # A connection string, unless it is a keyword argument.
        return following not in (",", ")") and not is_all(r"[a-z]*(?:_[a-z]+)+", value)
    if sign == ": ":  # YAML, if the pair has a line to itself and the value is no type.
        plain = (value.islower() and value.isascii()) or name.isupper()
        return not lead.rpartition("\n")[2].strip(" -") and following in "\r\n" and plain
    return sign == ">" or "value" in sign or (name.startswith("--") and not is_all(_PROSE_AFTER_FLAG, value))
