"""A draft, and a browser's part in filling in its pages."""

from html.parser import HTMLParser

from annotate.accounts.models import User
from cases.importing.people.rows import PersonRow
from reviews.panel.invitations import invite
from reviews.protocol.document import load_protocol
from reviews.setup.additions import add_answers
from reviews.setup.drafting import new_study
from tests.support.studies import answer_file, sign_in, sweep


class Draft:
    def __init__(self, template="pairwise"):
        user = User.objects.create(name="Dr Ito", creates_studies=True)
        self.member = new_study(user, load_protocol(template).protocol)
        self.client, self.address = sign_in(self.member), f"/studies/{self.member.study.slug}/"

    @property
    def study(self):
        self.member.study.refresh_from_db()
        return self.member.study

    def fill(self, file=None, reviewers=3):
        add_answers(self.study, None, file or answer_file(4))
        invite(self.study, None, [PersonRow(f"Dr {n}") for n in range(reviewers)])
        sweep("cases")
        return self

    def get(self, page=""):
        return self.client.get(self.address + page, follow=True)

    def post(self, page, data=None):
        return self.client.post(self.address + page, data or {}, follow=True)

    def resend(self, page, shown=None, **changes):
        """Post the page's form as it stands, with these changes. None clears a field."""
        fields = fields_in((shown or self.get(page)).text) | changes
        return self.post(page, {name: v for name, v in fields.items() if v is not None})


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.within = {}, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("textarea", "select"):
            self.within = (tag, given["name"])
        elif (
            tag == "option"
            and self.within
            and ("selected" in given or self.within[1] not in self.values)
        ):
            self.values[self.within[1]] = given["value"]
        elif tag == "input" and given["type"] != "file" and "name" in given:
            if given["type"] not in ("checkbox", "radio"):
                self.values[given["name"]] = given.get("value", "")
            elif "checked" in given and "value" in given and given["type"] == "checkbox":
                self.values.setdefault(given["name"], []).append(given["value"])
            elif "checked" in given:
                self.values[given["name"]] = given.get("value", "on")

    def handle_data(self, text):
        if self.within and self.within[0] == "textarea":
            self.values[self.within[1]] = text.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("textarea", "select"):
            self.within = None


def fields_in(html):
    (parser := _Fields()).feed(html)
    return parser.values
