"""People at the dashboard, as plain HTTP."""

import re
from contextlib import closing
from html import unescape

from tests.adapters.auth.oauth_server.people import Browser


class Person(Browser):
    """Signed in with a new token. `look` and `fill` take a path below `place`."""

    def __init__(self, served, subject, place="/ui/p/team", *, follow_redirects=False, **token):
        super().__init__(served)
        served.enter_context(closing(self))
        self.token, self.place = served.token(subject, **token), place
        self.sign_in(self.token)
        self.follow_redirects = follow_redirects

    def look(self, path="", **query):
        return self.get(self.place + path, params=query or None)

    def fill(self, path, **fields):
        csrf = fields_in(self.get("/signout").text)["csrf"]
        return self.post(self.place + path, data={"csrf": csrf, **fields})

    def press(self, page, button, **typed):
        """Submits the form that has this button, with the values that the page gave its fields."""
        (form,) = (each for each in re.findall(r"<form.*?</form>", page, re.S) if f">{button}</button>" in each)
        pressed = dict(re.findall(rf'name="(\w+)" value="(\w+)"[^>]*>{button}</button>', form))
        return self.post(unescape(re.search(r'action="([^"]+)"', form)[1]), data=fields_in(form) | pressed | typed)

    def go_ahead(self, asked):
        """Confirms every effect that the page names."""
        keys = re.findall(r'name="confirmed_effects" value="(\w+)"', asked.text)
        return self.press(asked.text, "Go ahead", confirmed_effects=keys)


def fields_in(html):
    """What a browser would send, untouched."""
    found = re.findall(r'<input(?! type="checkbox")[^>]* name="([^"]+)"[^>]* value="([^"]*)"', html)
    found += re.findall(r'<textarea[^>]* name="([^"]+)"[^>]*>\n?(.*?)</textarea>', html, re.S)
    for name, inside in re.findall(r'<select[^>]* name="([^"]+)"[^>]*>(.*?)</select>', html, re.S):
        options = re.findall(r'<option( value="([^"]*)")?( selected)?>([^<]*)', inside)
        has_value, value, _, text = next((option for option in options if option[2]), options[0])
        found.append((name, value if has_value else text))
    return {name: unescape(value).replace("\n", "\r\n") for name, value in found}
