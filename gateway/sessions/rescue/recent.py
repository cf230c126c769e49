"""A mapping that forgets its oldest entries, so that a session of any length takes the same memory."""

from collections import OrderedDict
from typing import TypeVar

Value = TypeVar("Value")


class Recent(OrderedDict[str, Value]):
    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def put(self, key: str, value: Value) -> None:
        self[key] = value
        self.move_to_end(key)
        if len(self) > self._most:
            self.popitem(last=False)

    def newest_first(self) -> list[Value]:
        return list(reversed(self.values()))
