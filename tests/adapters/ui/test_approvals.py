import re

import pytest

from tests.adapters.ui.people import Person

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def admin(served):
    client = served.client("root", role="admin")
    client.agent_add(name="payer", workers=["agent:payer"], approval=True, project_id="team")
    return client


@pytest.fixture
def root(served, admin):
    return Person(served, "root", role="admin", follow_redirects=True)


@pytest.fixture
def ana(served, admin):
    return served.client("ana", "planner")


@pytest.mark.parametrize("place", ["", "/h/{}", "/approvals/{}"])
def test_an_approver_reads_the_request_and_decides_on_what_was_shown(served, root, ana, place):
    code = ana.create(goal="Pay", target_agent="payer", message=f"Pay 5 {HOSTILE}").code
    page = root.look(place.format(code)).text
    assert re.search(r"planner.*ana.*asks to send.*payer.*Pay 5 &lt;script", page, re.S)
    assert HOSTILE not in page
    assert "Why it ended" not in page
    teammate = Person(served, "cy").look(place.format(code)).text
    assert ("waits for an admin" in teammate, ">Grant<" in teammate) == (True, False)

    ana.comment(code, text="Make it 5000")
    for button in ("Grant", "Deny"):
        stale = root.press(page, button, reason="Too little")
        assert (stale.status_code, "Make it 5000" in stale.text) == (409, True)
    assert 'value="Too little"' in stale.text
    assert ana.get(code).awaits_approval
    assert "Granted" in root.press(stale.text, "Grant").text
    assert not ana.get(code).awaits_approval

    ana.update(code, goal="Pay twice")
    page = root.look(place.format(code)).text
    assert re.search("an edit.*Pay twice", page, re.S)
    assert "Denied" in root.press(page, "Deny", reason="Once is enough").text
    assert (ana.get(code).goal, "Once is enough" in ana.get(code).reason) == ("Pay", True)


def test_an_approver_decides_a_private_task_from_the_board(database, served, admin, ana):
    ben = Person(served, "ben", follow_redirects=True)
    admin.agent_add(name="payer", approvers=["ben"], tasks="caller", project_id="team")
    code = ana.create(goal="Pay in secret", target_agent="payer").code
    assert (
        "Pay in secret" not in Person(served, "cy").look().text + Person(served, "cy").look(f"/approvals/{code}").text
    )
    page = ben.look().text
    assert "Pay in secret" not in page.partition('id="columns"')[2]
    after = ben.press(page, "Grant")
    assert (after.status_code, "Pay in secret" in after.text) == (200, False)
    assert not ana.get(code).awaits_approval


def test_a_task_whose_only_approver_sent_it_has_a_way_on(served, admin, root, ana):
    admin.agent_add(name="payer", approvers=["ana"], project_id="team")
    code = ana.create(goal="Pay me", target_agent="payer").code
    for client in (ana, admin):
        listed = client.approval_list()
        assert ([each.code for each in listed.items], "name another approver" in listed.notices[0]) == ([code], True)
    for person in (Person(served, "ana"), root):
        assert f"No member can approve {code}" in person.look().text
    assert root.get(re.search(r'href="([^"]+)">Change who approves', root.look().text)[1]).status_code == 200
    admin.agent_add(name="payer", approvers=["ana", "root"], project_id="team")
    assert ana.approval_list().items == []
    assert "Granted" in root.press(root.look().text, "Grant").text
