import html
import re

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.frontend.pages.setup.drafts import fields_in
from tests.support.studies import sweep


class RatingsPage:
    """A browser without JavaScript. Each step gives the page once the task has run."""

    def __init__(self, client, address):
        self.client, self.address = client, address

    def text(self):
        return self.client.get(self.address, follow=True).text

    def upload(self, files):
        return self._post({"files": [SimpleUploadedFile(n, t.encode()) for n, t in files.items()]})

    def press(self, **changes):
        return self._post(fields_in(self.text()) | {"action": "read"} | changes)

    def choose(self, **uses):
        selects = re.findall(r'name="(use_\d+)" data-column="([^"]*)"', self.text())
        names = {html.unescape(header): name for name, header in selects}
        return self.press(**{names[header]: use for header, use in uses.items()})

    def counts(self):
        return {n: int(c) for n, c in re.findall(r"<dt>(\w+)</dt><dd>(\d+)<", self.text())}

    def figures(self):
        self.press(action="go")
        return self.client.get(f"{self.address}?download=json").json()

    def _post(self, data):
        reply = self.client.post(self.address, data)
        sweep("adjudication")
        return self.text() if reply.status_code == 302 else reply.text
