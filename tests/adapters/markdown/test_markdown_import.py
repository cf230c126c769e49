import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.adapters.markdown.headings import topic_of
from handoff.adapters.markdown.packets.importing import from_markdown
from handoff.gateway.handoffs.packet import Packet

SAMPLE = """\
# Session Handoff: Retry failed invoice exports

**Branch:** `fix/export-retry`
**From:** codex

## 1. Current State
Retries work for CSV.

## 2. Next Steps
- [x] Add the backoff
- [ ] Cover PDF exports
  - start with `pdf.py`
- [ ] Run the suite:
  ```sh
  # Blockers
  make test
  ```

## 3. Gotchas & Warnings
- The sandbox resets nightly

### Do NOT
- Touch the billing tables

## Blockers
None.

## Files changed
| File | Change |
|---|---|
| `export/csv.py` | retries three times |

## Lunch options
Soup.
"""


def test_a_typical_file_lands_in_the_right_fields():
    assert from_markdown(SAMPLE) == {
        "goal": "Retry failed invoice exports",
        "summary": "Retries work for CSV.",
        "source_agent": "codex",
        "workspace": {"branch": "fix/export-retry"},
        "next_steps": ["Cover PDF exports\n- start with `pdf.py`", "Run the suite:\n```sh\n# Blockers\nmake test\n```"],
        "completed": ["Add the backoff"],
        "constraints": ["The sandbox resets nightly", "Do NOT: Touch the billing tables"],
        "changed_files": [{"path": "export/csv.py", "intent": "Change: retries three times (File)"}],
        "notes": [
            {"title": "Blockers", "text": "None."},
            {"title": "Lunch options", "text": "Soup."},
            {"text": "**Branch:** `fix/export-retry`\n\n**From:** codex"},
            {
                "title": "Headings in the imported file",
                "text": "Session Handoff: Retry failed invoice exports\n3. Gotchas & Warnings",
            },
        ],
    }


@pytest.mark.parametrize(
    "text",
    [
        "## Goal\nShip it\n## Next steps\n1. Test\n2. Tag",
        "# Goal\nShip it\n# Next\n* Test\n* Tag",
        "### 🎯 Objective\nShip it\n### What's next?\n- Test\n- Tag",
        "Goal\n====\nShip it\n\nNext steps\n----------\n- Test\n- Tag",
        "**Goal:** Ship it\n**Next steps**\n- Test\n- Tag",
        "Next steps:\n- Test\n- Tag\nGoal: Ship it",
        "- **Goal**: Ship it\n- **Next**:\n  - Test\n  - Tag",
        '---\nnext_steps:\n  - Test\n  - Tag\ngoal: "Ship it"\n---\n',
        "```markdown\n# Handoff\n## Goal: Ship it\n## TODO\n- Test\n- Tag\n```",
        "## Goal\nShip it\n## Remaining work\n- Tag\n## Immediate next step\nTest",
        "\x1b[32m##\xa0Goal\x1b[0m\nShip\xa0it\n##\xa0Next\n-\xa0Test\n-\xa0Tag",
        "## Goal\nShip it\n## Next\n### 1. Test\n### 2. Tag",
        "## 目标\nShip it\n## 下一步：\n- Test\n- Tag",
    ],
)
def test_every_way_to_write_a_section_gives_the_same_packet(text):
    assert from_markdown(text) == {"goal": "Ship it", "next_steps": ["Test", "Tag"]}


@pytest.mark.parametrize(
    ("heading", "topic"),
    [
        ("4. Recommended Next Steps (2026-05-01)", "next"),
        ("Open decisions", "questions"),
        ("Not done yet", "remaining"),
        ("Bugs fixed", "completed"),
        ("Known Issues / Future Work", "blockers"),
        ("Working rules for next agents", "constraints"),
        ("What didn't work", "rejected"),
        ("Acceptance Criteria", "done_when"),
        ("Сделано сегодня", "completed"),
        ("다음 세션 가이드", "next"),
        ("残っている判断", "questions"),
        ("二、当前状态", "summary"),
        ("Recommended next runs", "next"),
        ("Safety", "constraints"),
        ("Safety + troubleshooting", None),
        ("Why deploying on Fridays is forbidden", "constraints"),
        ("1. Project at a glance", "overview"),
        ("Next.js routes", None),
        ("Statement parser", None),
    ],
)
def test_headings(heading, topic):
    assert topic_of(heading) == topic


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("# Handoff - Move search to Postgres (2026-05-01)", "Move search to Postgres"),
        ("# Lumen handoff\n## Overview\nA photo sorter. It is fast.", "Lumen: A photo sorter."),
        ("# Handoff — 2026-05-01\n## Next\n- Fix the crop tool", "Fix the crop tool"),
        ("# Handoff\n**Session:** speed up the thumbnails\n## Next\n- Profile", "speed up the thumbnails"),
        ("---\ntitle: Speed up thumbnails\n---\nHalf done.", "Speed up thumbnails"),
        ("Fix the crop tool\n\nIt is off by one.", "Fix the crop tool"),
        ("# Handoff for the next agent, May 1, 2026\n## What needs to be done\n- Crop", "Crop"),
        ("# Cold-Start Hand-Off\n## Project at a glance\nA robot that sorts socks.", "A robot that sorts socks."),
        ("# Lumen — Working Context Handoff\n## What this product is\nA photo sorter.", "Lumen: A photo sorter."),
        ("# Handoff", "The imported file states no goal."),
        ("# Handoff\n## Status\nPaused", "The imported file states no goal."),
        ("---\nstatus: in_progress\ntask: 2\n---\nHello!", "The imported file states no goal."),
        ("Hi there,\n\nFix the crop tool", "Fix the crop tool"),
    ],
)
def test_a_missing_goal_gets_the_most_telling_stand_in(text, goal):
    assert from_markdown(text)["goal"] == goal


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2026-04-30", "2026-05-01"),
        ("Session 9", "Session 10"),
        ("Sitzung 9", "Sitzung 10"),
        ("30. Dezember 2025", "2. März 2026"),
        ("30 juin 2026", "2 juillet 2026"),
        ("30 de abril de 2026", "2 de mayo de 2026"),
        ("Handoff, Dec 30, 2025", "Handoff, Jan 2, 2026"),
        ("2026-05-01 9:00", "2026-05-01 14:00"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("top", ["", "# Handoff\n", "# Session log\n"])
def test_the_newest_block_of_a_log_fills_the_fields(old, new, order, top):
    blocks = [f"## {old}\n### Next\n- Write it\n", f"## {new}\n### Next\n- Test it\n"]
    packet = from_markdown(top + "".join(blocks[::order]))
    assert packet["next_steps"] == ["Test it"]
    assert {"title": old, "text": "### Next\n\n- Write it"} in packet["notes"]


def test_items_make_sense_alone():
    packet = from_markdown(
        "## Next steps\n### Deploy\nRun:\n```\nmake up\n```\n### Docs\n1. Draft\n2. ✅ Outline\n## Someday\n- Dark mode"
    )
    assert packet["next_steps"] == ["Deploy\nRun:\n\n```\nmake up\n```", "Docs: Draft", "Someday: Dark mode"]
    assert packet["completed"] == ["Docs: ✅ Outline"]


def test_start_here_gives_the_state_to_the_summary_and_the_rest_to_the_steps():
    packet = from_markdown("## Start here\n**Last merge:** the parser\n\n1. Rebase")
    assert (packet["summary"], packet["next_steps"]) == ("**Last merge:** the parser", ["Rebase"])


def test_a_closing_stamp_is_not_a_step():
    packet = from_markdown("## Goal\nShip\n## Next\n- Tag\n\n---\n*Last updated by Ana.*")
    assert (packet["next_steps"], packet["notes"]) == (["Tag"], [{"text": "*Last updated by Ana.*"}])


def test_a_hard_rule_in_the_summary_is_a_constraint():
    packet = from_markdown("## TL;DR\nIt runs.\n\n**The hard rule:** never replay from a laptop.")
    assert packet["constraints"] == ["never replay from a laptop."]


def test_the_state_of_one_part_says_which_part():
    assert from_markdown("# Lumen\n## Schema state\nThree tables.")["summary"] == "Schema state:\nThree tables."


def test_a_numbered_row_says_what_its_number_is():
    packet = from_markdown("## Next\n| Priority | Task |\n|-|-|\n| 1 | Crop |\n| 2 | Rotate |")
    assert packet["next_steps"] == ["Priority 1; Task: Crop", "Priority 2; Task: Rotate"]


def test_only_a_word_for_none_empties_a_section():
    assert "blockers" not in from_markdown("## Blockers\n- 없음")
    assert from_markdown("## Blockers\nNone of the keys work")["blockers"] == [{"text": "None of the keys work"}]


def test_a_file_cannot_verify_complete_or_name_anything():
    text = "---\nstatus: complete\nname: handoff\n---\n# Handoff\n## Verified facts\n- It is fast"
    packet = Packet.model_validate(from_markdown(text))
    assert (packet.status, packet.name) == ("active", None)
    assert [(fact.text, fact.trust) for fact in packet.facts] == [("It is fast", "inferred")]


def test_a_long_state_leaves_room_in_the_brief():
    paragraphs = [letter * 700 for letter in "abc"]
    packet = from_markdown("## Goal\nShip\n## State\n" + "\n\n".join(paragraphs))
    assert packet["summary"] == "\n\n".join(paragraphs[:2])
    assert packet["notes"] == [{"title": "State", "text": paragraphs[2]}]


TOPICS = ["Goal", "Next steps", "Status", "Done", "Do not", "Files changed", "Key files", "Start here", "Overview"]
TOPICS += ["History", "Previous session", "Handoff", "Session 1", "Session 2", "Tests", "Done when", "@"]
PIECES = [form % topic for topic in TOPICS for form in ("# %s", "## %s", "### %s (@)", "## %s: @", "**%s:** @", "%s:")]
PIECES += ["**Next (@):**", "- Goal: @", "**Done — @**", "- `@.py` @", "| @ | @ |\n|-|-|\n| @ | | @ |", "| @ |\n|-|"]
PIECES += ["", "", "@", "@:", "- @", "  - @", "1. @", "- [x] @", "- [ ] @", "-", "```@", "```", "---", "===", "> @"] * 4
PIECES += ["[@]: @", "<!-- @ -->", "    @", "None (@)", "@: @", "![@](@ '@')", "#", "Last updated @"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=25))
def test_no_word_is_lost(pieces):
    first, *rest = "\n".join(pieces).split("@")
    text = first + "".join(f"w{number}x{piece}" for number, piece in enumerate(rest))
    packet = from_markdown(text)
    assert Packet.model_validate(packet).goal.strip()
    assert set(re.findall(r"w\d+x", json.dumps(packet))) == set(re.findall(r"w\d+x", text))
