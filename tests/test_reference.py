import re
from collections import Counter

import pytest

from handoff.adapters.common.routes import ROUTES
from handoff.adapters.mcp.toolsets import TOOLSETS
from handoff.gateway.base.providers import Provider
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs.lifecycle import Action, State
from tools.reference import commands, fields, markup, mcp_tools, models, settings
from tools.reference.pages import FOLDER, pages


def test_the_generated_pages_match_the_code():
    made = pages()
    kept = {page.name: page.read_text(encoding="utf-8") for page in FOLDER.glob("*.md")}
    if stale := sorted(name for name in made | kept if made.get(name) != kept.get(name)):
        pytest.fail(f"Stale in docs/reference/generated: {', '.join(stale)}. Run scripts/reference.", pytrace=False)


def test_every_option_argument_setting_and_state_is_explained():
    requests = {route.operation.request for route in ROUTES}
    tables = {name: commands.options(command) for name, command in commands.walk()}
    tables |= {repr(model): models.rows(model).values() for model in [*requests, *models.within(requests)]}
    tables |= {tool.name: mcp_tools.arguments(tool) for toolset in TOOLSETS.values() for tool in toolset.tools}
    tables |= {kind.__name__: settings.rows(kind, "").values() for kind in (Settings, Provider)}
    tables |= {kind.__name__: fields.meanings(kind) for kind in (State, Action)}
    unexplained = [f"{name} {row[0]}" for name, rows in tables.items() for row in rows if not row[-1]]
    assert unexplained == [], "Give each a help text, or a docstring under its field."


def test_every_setting_has_its_row():
    page = pages()["settings.md"]
    assert [name for name in settings.rows(Settings, "") if f"\n| `{name}` |" not in page] == []


def test_no_two_headings_of_a_page_are_alike():
    """A link would reach only the first, as when two models have one name."""
    for name, page in pages().items():
        headings = Counter(re.findall(r"(?m)^#+ (.+)", page.lower()))
        assert [heading for heading, count in headings.items() if count > 1] == [], name


def test_words_stay_words_in_a_table():
    row = ("`a|b`", markup.prose("Use * or\n  <name>, not `<b>*`; _id or max_page."))
    assert markup.table(("Name", "Meaning"), [row]).endswith(
        r"| `a\|b` | Use \* or \<name>, not `<b>*`; \_id or max_page. |"
    )
