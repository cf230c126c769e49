from handoff.adapters.http.route import Route

ROUTES: tuple[Route, ...] = ()
