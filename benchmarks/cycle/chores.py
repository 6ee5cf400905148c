"""A coordinator's heaviest work, done through the API while the panel reviews."""

import csv
import io
import time
from typing import Any

import requests

from benchmarks.cycle.study import answer_text
from benchmarks.studies import SYSTEMS

_CASES = 2_500


class Coordinator:
    def __init__(self, port: int, token: str) -> None:
        self._site = f"http://127.0.0.1:{port}"
        self._headers = {"Authorization": f"Bearer {token}"}
        rows = [
            (case, f"What helps {case}?", system, answer_text(len(SYSTEMS) * case + place))
            for case in range(_CASES)
            for place, system in enumerate(SYSTEMS)
        ]
        csv.writer(text := io.StringIO()).writerows(
            [("case", "question", "system", "answer"), *rows]
        )
        self._file = text.getvalue().encode()

    def import_answers(self) -> None:
        """10,000 answers into a new draft: read, stored, normalised and audited."""
        draft = self._call("POST", "/api/v1/studies", json={"template": "pairwise"})
        study, files = f"/api/v1/studies/{draft['slug']}", {"files": ("answers.csv", self._file)}
        upload = self._wait(self._call("POST", f"{study}/uploads", files=files))
        self._wait(self._call("POST", f"{upload}/commit"))
        self._wait(self._call("GET", f"{study}/jobs/blinding"))

    def build_report(self, slug: str) -> None:
        self._wait(self._call("GET", f"/api/v1/studies/{slug}/report"))

    def _call(self, method: str, path: str, **options: Any) -> Any:
        reply = requests.request(
            method, self._site + path, headers=self._headers, timeout=60, **options
        )
        reply.raise_for_status()
        return reply.json()

    def _wait(self, job: dict[str, Any]) -> str:
        while job["state"] == "running":
            time.sleep(0.5)
            job = self._call("GET", job["url"])
        if job["state"] == "failed":
            raise RuntimeError(job["problems"])
        return str(job["result"])
