from uuid import uuid4

import pytest
from a2a import types
from a2a.utils.errors import TaskNotFoundError


async def test_every_method_says_the_same_of_a_missing_task_and_of_another_projects(served, ana, binding):
    theirs = served.client("olga", project="other").create(goal="Theirs").handoff_id
    sdk, config = ana.sdk, {"url": "https://hooks.test/a"}
    methods = [
        ana.get,
        ana.cancel,
        lambda task: anext(ana.subscribe(task)),
        lambda task: ana.send("Hi", taskId=task),
        lambda task: anext(ana.stream("Hi", taskId=task)),
        lambda task: sdk.create_task_push_notification_config(types.TaskPushNotificationConfig(task_id=task, **config)),
        lambda task: sdk.get_task_push_notification_config(
            types.GetTaskPushNotificationConfigRequest(task_id=task, id="a")
        ),
        lambda task: sdk.list_task_push_notification_configs(
            types.ListTaskPushNotificationConfigsRequest(task_id=task)
        ),
        lambda task: sdk.delete_task_push_notification_config(
            types.DeleteTaskPushNotificationConfigRequest(task_id=task, id="a")
        ),
    ]
    for method in methods:
        answers = []
        for task in (theirs, str(uuid4())):
            with pytest.raises(TaskNotFoundError, match=r"Task not found\. No task") as raised:
                await method(task)
            answers.append((raised.value.message, raised.value.data))
        assert answers[0] == answers[1]


async def test_0_3_says_task_too_and_a_skill_names_what_it_did_not_find(ana):
    assert "No task" in (await ana.rpc("tasks/get", {"id": "nothing"}))["error"]["message"]
    refusal = await ana.rpc_send({"data": {"operation": "agent_get", "name": "nobody"}})
    assert refusal["error"]["message"].startswith("No agent")


async def test_a_send_to_an_unlisted_name_queues_and_gives_the_near_names(served, ana, ben, connect):
    for name in ("reviewer", "code-review", "translator"):
        ben.agent_add(name)
    at_its_url = await (await connect(served, "ana", at="/agents/team/review")).submit("Look at this")
    by_name = await ana.submit("Look at that", metadata={"target_agent": "review"})

    for task in (at_its_url, by_name):
        [notice] = task["metadata"]["notices"]
        assert 'no agent "review"' in notice
        assert notice.endswith('Did you mean "reviewer" or "code-review"?')
        assert ben.get(task["id"]).state == "open"
    assert "notices" not in (await ana.submit("Look", metadata={"target_agent": "Reviewer"}))["metadata"]
