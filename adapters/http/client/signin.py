from handoff.adapters.http.transport import Transport


class SigninCalls(Transport):
    pass
