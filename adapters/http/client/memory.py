from handoff.adapters.http.transport import Transport


class MemoryCalls(Transport):
    pass
