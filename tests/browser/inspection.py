"""Walking the dashboard, and what must hold on each of its pages."""

import re
from urllib.parse import parse_qsl, urlsplit

from tests.support.programs import environment

MARKUP = '<script>window.ran=1</script><img data-planted src="http://images.invalid/a.png">"\'></textarea>'
HOSTILE = f"{MARKUP} [a](javascript:window.ran=1) ![b](http://images.invalid/b.png) {'W' * 90}"

_ID = re.compile(r"[0-9A-Z]{4}-[0-9A-Z]{4}|[\w-]*\d[\w-]{15,}")
_LINKS = "[...document.querySelectorAll('a[href]:not([download])')].map(a => a.href)"
_PLANTED = "[data-planted], script:not([src]), [href^='javascript:' i], img:not([src^='/static/'])"
_AXE = """async (only) => {
    const { violations } = await axe.run({ resultTypes: ["violations"], ...(only && { runOnly: only }) });
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 150)}`);
}"""


async def walk(page, *starts):
    """Opens each start, and one page of every kind that links lead to within the first one's project."""
    queue, seen = list(starts), set(map(_kind, starts))
    for url in queue:
        response = await page.goto(url)
        assert response.status == 200, url
        await page.evaluate("document.querySelectorAll('main details').forEach(each => each.open = true)")
        for link in await page.evaluate(_LINKS):
            if link.startswith(starts[0]) and _kind(link) not in seen:
                seen.add(_kind(link))
                if "text/html" in (await page.request.get(link)).headers["content-type"]:
                    queue.append(link)
        yield url


def _kind(url):
    parts = urlsplit(url)
    return _ID.sub("*", parts.path), frozenset(name for name, _ in parse_qsl(parts.query))


async def install_axe(page):
    await page.add_init_script(path=environment("node") / "node_modules/axe-core/axe.min.js")


async def faults_of(page):
    """On a desktop in light, and then on a phone in dark, where only colours and scrolling differ."""
    faults = await page.evaluate(_AXE, None)
    if await page.evaluate("window.ran") or await page.locator(_PLANTED).count():
        faults.append("text became markup")
    if await page.locator("h1").count() != 1:
        faults.append("not one h1")
    for width, scheme in ((375, "dark"), (1280, "light")):
        await page.set_viewport_size({"width": width, "height": 800})
        await page.emulate_media(color_scheme=scheme)
        if await page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"scrolls sideways at {width} px")
        if scheme == "dark":
            faults += await page.evaluate(_AXE, ["color-contrast", "link-in-text-block", "scrollable-region-focusable"])
    return faults
