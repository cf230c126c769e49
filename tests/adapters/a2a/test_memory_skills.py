from a2a.helpers import new_text_part

from conformance.doors.a2a import A2aDoor


async def test_memory_answers_slash_commands_in_words(served):
    async with A2aDoor(served.url, served.token("ana")) as ana:

        async def say(text):
            return (await ana.send(new_text_part(text))).message.parts[0].text

        memory_id = (await say("/memory_remember Invoices are in euros.")).split()[0]
        assert "Invoices are in euros." in await say("/memory_recall which currency for invoices?")
        corrected = (await say(f"/memory_update {memory_id} Invoices are in yen.")).split()[0]
        assert "Invoices are in yen." in await say("/continuity_bootstrap invoices")
        await say(f"/memory_forget {corrected}")
        assert "Invoices are" not in await say("/memory_recall invoices")
