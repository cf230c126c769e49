from tests.support.remote_agents import RemoteAgent, says


def test_a_remote_agents_task_id_leads_back_after_the_delivery_is_settled(serve):
    seen = []

    async def finish(agent, task, message):
        seen.extend((task.task_id, message.message_id))
        await task.complete(says(task, "Bonjour"))

    ana = serve(allowed_outbound=("loopback",)).client("ana", role="admin")
    with RemoteAgent(finish) as agent:
        agent.start()
        ana.agent_add("translator", card_url=agent.url)
        code = ana.create(goal="Translate the greeting", target_agent="translator").code
        assert ana.get(code, wait=20).state == "completed"
    task_id, message_id = seen

    for page in (ana.search(task_id), ana.list(remote_task_id=task_id), ana.list(message_id=message_id)):
        assert [item.code for item in page.items] == [code]
    hop = ana.trace(task_id).nodes[0].handoff
    assert (hop.remote_task_ids, hop.periods[-1].holder.agent) == ([task_id], "translator")
    assert "held by remote agent translator over delivery" in ana.trace(code, format="text").drawing
    assert ana.explain(code, question="who").answers[0].items[0].text == "remote agent translator"
