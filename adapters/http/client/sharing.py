from handoff.adapters.http.transport import Transport


class SharingCalls(Transport):
    pass
