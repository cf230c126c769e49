from handoff.adapters.http.transport import Transport


class SessionCalls(Transport):
    pass
