from handoff.adapters.http.transport import Transport


class GraphCalls(Transport):
    pass
