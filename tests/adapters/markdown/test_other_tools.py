"""Handoff files in other tools' shapes. The inputs are made up and model-written."""

import json
from pathlib import Path

import pytest

from handoff.adapters.markdown.packets.reading import read_packet

INPUTS = Path(__file__).parent / "inputs"
OPEN = "Open labels/template.py and raise the module width."
BARCODE = "Fix the barcode width on A6 paper"
RIGHT = {
    "gsd-HANDOFF.json": {
        "goal": f"Parcel labels: Labels print, but the barcode is too narrow on A6 paper. Next: {OPEN}",
        "summary": "Labels print, but the barcode is too narrow on A6 paper.",
        "next_steps": [OPEN, "Widen the barcode (id: 2)"],
        "completed": ["Add the label template (id: 1)"],
        "decisions": [{"text": "Render on the server (rationale: Browsers shrink the page)"}],
        "changed_files": [{"path": "labels/template.py"}],
    },
    "gsd-continue-here.md": {
        "goal": f"Parcel labels print from the order page, but the barcode is too narrow on A6 paper. Next: {OPEN}",
        "next_steps": [OPEN, "Task 2: widen the barcode", "Task 3: have the depot scan a sample"],
        "completed": ["Task 1: label template added"],
        "decisions": [{"text": "Render on the server, because browsers shrink the page"}],
        "blockers": [{"text": "The test printer is out for repair"}],
    },
    "humanlayer.md": {
        "goal": "SHOP-41 print parcel labels from the order page",
        "summary": "1. **Add the label template** — COMPLETED\n2. **Wire up the print button** — COMPLETED\n"
        f"3. **{BARCODE}** — IN PROGRESS",
        "next_steps": [f"{BARCODE}.", "Ask the depot to scan a sample."],
    },
    "continuous-claude.yaml": {
        "goal": "Print parcel labels from the order page",
        "next_steps": [BARCODE, "Add a test for long street names", "Ask the depot to scan a sample"],
        "rejected": [{"text": "Drawing the barcode with CSS because it blurs"}],
        "open_questions": ["Do returns need a second label?"],
    },
    "german.md": {
        "goal": "Breite des Strichcodes auf A6 korrigieren.",
        "constraints": ["Die Abrechnungstabellen NICHT anfassen.", "Kein Release vor dem Test im Lager."],
        "completed": ["Vorlage für Paketetiketten angelegt."],
        "next_steps": ["Breite des Strichcodes auf A6 korrigieren.", "Ein Muster im Lager scannen lassen."],
    },
    "french.md": {
        "goal": "Imprimer les étiquettes de colis depuis la page de commande.",
        "summary": "La moitié du travail est faite.",
        "constraints": ["Ne jamais modifier les tables de facturation."],
        "completed": ["Le modèle d'étiquette est prêt."],
        "next_steps": ["Élargir le code-barres sur le format A6.", "Faire scanner un exemplaire au dépôt."],
    },
}


@pytest.mark.parametrize("name", RIGHT)
def test_each_file_fills_its_fields(name):
    packet = read_packet((INPUTS / name).read_text(encoding="utf-8"), new=True)
    assert {field: packet.get(field) for field in RIGHT[name]} == RIGHT[name]
    assert "status" not in packet


@pytest.mark.parametrize(
    "text",
    [
        "<goal>Ship it</goal>\n<next-steps>\n- Test\n- Tag\n</next-steps>",
        "<handoff>\n<objective>\nShip it\n</objective>\n<todo>\n1. Test\n2. Tag\n</todo>\n</handoff>",
        "objective: >\n  Ship\n  it\ntodo: [Test, 'Tag']",
        "```yaml\nobjective: Ship it\ntodo:\n- task: Test\n- task: Tag\n```",
        '{"objective": "Ship it", "nextActions": ["Test", {"title": "Tag", "status": "pending"}]}',
        '{"handoff": {"objective": "Ship it", "todo": ["Test", "Tag"]}}',
        "objective:\xa0Ship it\ntodo:\n  - Test\n  - Tag",
        "objective: Ship it\ntodo:\n\t- task: Test\n\t- task: Tag",
        "## Goal\nShip it\n## Resume checklist\n1. Test\n2. Tag",
        "## Objetivo\nShip it\n## Para retomar\n1. Test\n2. Tag",
        "## Doel\nShip it\n## Volgende stappen\n- Test\n- Tag",
        "## Cel\nShip it\n## Do zrobienia\n- Test\n- Tag",
        "## Obiettivi\nShip it\n## Da fare\n- Test\n- Tag",
        "## Objetivo\nShip it\n## O que falta\n- Test\n- Tag",
    ],
)
def test_every_shape_gives_the_same_packet(text):
    assert read_packet(text, new=True) == {"goal": "Ship it", "next_steps": ["Test", "Tag"]}


@pytest.mark.parametrize("step", ["Fix issue #12", "`make`: run it: twice", "*alias"])
def test_yaml_that_is_broken_or_would_lose_words_is_kept_as_text(step):
    assert read_packet(f"goal: Ship it\nnext:\n  - {step}")["next_steps"] == [step]


@pytest.mark.parametrize(
    "text",
    [
        "# Log\n## Session 1\nBegun.\n## Next\n- Write\n## Session 2\nHalf.\n## Next\n- Test",
        "# Handoff\n## Next steps (session 2)\n- Test\n## Next steps (session 1)\n- Write",
        '{"sessions": [{"date": "2026-05-02", "todo": ["Test"]}, {"date": "2026-05-01", "todo": ["Write"]}]}',
    ],
)
def test_only_the_newest_session_gives_steps(text):
    packet = read_packet(text, new=True)
    assert packet["next_steps"] == ["Test"]
    assert "Write" in json.dumps(packet["notes"])


@pytest.mark.parametrize(
    "text",
    [
        "---\ntask: research\ntotal_tasks: 4\nstatus: ready_to_plan\n---\n<current_state>\nWiden the barcode\n"
        "</current_state>\n<context>\nI slept on it.\n</context>\n<next_action>\nRun `/gsd:resume`\n</next_action>",
        "# Handoff\n## To resume\n```\nmake up\n```\n## Not built yet\n- Widen the barcode",
        "# Handoff\n## Next\n| # | Item | Notes |\n|-|-|-|\n| 1 | Widen the barcode | A6 |",
    ],
)
def test_a_position_a_command_or_a_rows_number_is_no_goal(text):
    packet = read_packet(text)
    assert packet["goal"] == "Widen the barcode"
    assert "ready_to_plan" not in packet.get("summary", "")


def test_a_step_that_is_struck_out_and_ticked_is_done():
    assert read_packet("## À faire\n1. ~~Tester~~ ✅ FAIT\n2. Publier")["next_steps"] == ["Publier"]


def test_a_packet_keeps_its_unknown_keys_and_a_foreign_status():
    assert read_packet('{"goal": "Ship", "status": "paused", "todo": ["Tag"]}', new=True) == {
        "goal": "Ship",
        "todo": ["Tag"],
        "next_steps": ["Tag"],
        "extra": {"status": "paused"},
    }


@pytest.mark.parametrize("status", ["done", "in progress", "blokced"])
def test_our_own_status_and_a_slip_in_it_are_left_to_the_gateway(status):
    packet = {"goal": "Ship", "status": status, "decisions": [{"decision": "Tag it"}], "odd": 1}
    assert read_packet(json.dumps(packet), new=True) == packet
