import asyncio
import socket

from handoff.gateway.store.notify import PostgresNotifier


async def test_a_listener_that_cannot_connect_says_why(caplog):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        notifier = PostgresNotifier({"host": "127.0.0.1", "port": refusing.getsockname()[1]}, can_listen=True)
        listening = asyncio.create_task(notifier.listen(lambda: None))
        async with asyncio.timeout(60):
            while not caplog.messages:
                await asyncio.sleep(0.01)
        listening.cancel()
    assert "LISTEN failed" in caplog.text
    assert "refused" in caplog.text
