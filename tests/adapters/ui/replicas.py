"""A gateway whose replies to forms a test can delay."""

import asyncio
import threading

from handoff.gateway.base.operation import InternalOperation
from handoff.gateway.board.api import SUBMISSION_BEGIN, SUBMISSION_SET
from tests.support.servers import Served


class Replica(Served):
    """Notes the public operations that pages call, and can hold a form's reply back."""

    def __init__(self, settings, clock):
        super().__init__(settings, clock)
        self.called, self.began, self.acted, self.held_until = [], threading.Event(), threading.Event(), None
        call = self.gateway.call

        async def watched(operation, caller, arguments):
            if operation is SUBMISSION_SET and self.held_until:
                self.acted.set()
                assert await asyncio.to_thread(self.held_until.wait, 30)
            reply = await call(operation, caller, arguments)
            if operation is SUBMISSION_BEGIN:
                self.began.set()
            if caller.door == "browser" and not isinstance(operation, InternalOperation):
                self.called.append(operation)
            return reply

        self.gateway.call = watched
