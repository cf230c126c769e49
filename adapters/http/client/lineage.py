from handoff.adapters.http.transport import Transport


class LineageCalls(Transport):
    pass
