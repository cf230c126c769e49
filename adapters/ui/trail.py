"""An audit trail, a project's or an account's, as a page and as a file."""

from collections.abc import AsyncIterator

from starlette.responses import Response, StreamingResponse

from handoff.adapters.ui.section import PageRequest
from handoff.gateway.audit import formats
from handoff.gateway.audit.api import AUDIT
from handoff.gateway.base.errors import InvalidInput

_FILTERS = ("action", "subject", "by_agent", "since", "refusals", "access")


async def show(visit: PageRequest, template: str, **fixed: bool) -> Response:
    filters = visit.asked(*_FILTERS)
    try:
        events = await visit.call(AUDIT, newest_first=True, **filters | fixed, **visit.asked("cursor"))
    except InvalidInput as refusal:
        return visit.refused(refusal).page(template, status=400, events=None, filters=filters)
    return visit.page(template, events=events, filters=filters)


async def export(visit: PageRequest, ending: str, **fixed: bool) -> Response:
    if (form := formats.FORMATS.get(ending)) is None:
        raise InvalidInput(f"The audit trail comes as {' or '.join(formats.FORMATS)}.")
    filters = visit.asked(*_FILTERS)
    pages = formats.export(form, lambda cursor: visit.call(AUDIT, cursor=cursor, **filters | fixed))
    first = await anext(pages)  # A refusal must come before the headers.

    async def text() -> AsyncIterator[str]:
        yield first
        async for page in pages:
            yield page

    headers = {
        "Content-Disposition": f'attachment; filename="handoff-audit.{ending}"',
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(text(), headers=headers, media_type=form.media_type)
