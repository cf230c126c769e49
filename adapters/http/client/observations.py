from handoff.adapters.http.transport import Transport


class ObservationCalls(Transport):
    pass
