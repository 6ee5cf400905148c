"""The coordinator, who gives the background something to do and watches it, through the API."""

import requests

from tests.support.services import wait_until
from tests.whole.visitor import Visitor


class Coordinator:
    def __init__(self, site):
        self.pages, self.site = Visitor(site.web.links("coordinator")[0]), site.web.site
        token = site.command("token", "--study", "study-1", "--scopes", "manage,key").strip()
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers.update({"Authorization": f"Bearer {token}", "Connection": "close"})

    def ask(self, method, path, **options):
        path = path if path.startswith("/") else f"/api/v1/studies/study-1/{path}"
        return self.session.request(method, self.site + path, timeout=80, **options)

    def call(self, method, path, **options):
        reply = self.ask(method, path, **options)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def is_running(self, job):
        return self.call("GET", job["url"])["state"] == "running"

    def await_job(self, job):
        wait_until(lambda: not self.is_running(job), f"the {job['kind']} was done", every=0.2)
        job = self.call("GET", job["url"])
        assert job["state"] == "done", job
        return job["result"]

    def add_cases(self, path):
        files = {"files": (path.name, path.read_bytes())}
        upload = self.await_job(self.call("POST", "uploads", files=files))
        self.await_job(self.call("POST", f"{upload}/commit"))
        self.await_job(self.call("GET", "jobs/blinding"))

    def ask_for_batch(self, cases=1):
        return self.call("POST", "batches", json={"cases": cases})

    def invite_by_mail(self, address):
        invitation = {"people": [{"email": address}], "role": "observer", "by_mail": True}
        self.call("POST", "members", json=invitation)

    def lock(self, reason):
        self.pages.post(*self.pages.get(f"{self.site}/studies/study-1/lock/"), reason=reason)
        assert self.progress()["state"] == "locked"

    def sees_unsent_mail(self):
        return "Mail not sent yet" in self.pages.get(f"{self.site}/studies/study-1/panel/")[1]

    def progress(self):
        return self.call("GET", "progress")
