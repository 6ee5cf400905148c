"""Bundles, and a forger who alters one and puts its list of digests right again."""

import hashlib
import json
from zipfile import ZipFile

from adjudication.evidence.checks.looks import check_looks
from adjudication.evidence.verifying import CHECKS
from adjudication.evidence.writing import gather_evidence


def assert_evidence_holds(study):
    """All of `verify` that could refuse an honest study, without its time."""
    evidence = gather_evidence(study, None)
    assert all(check(evidence) for check in CHECKS)
    assert bool(list(check_looks(evidence))) == bool(evidence.snapshot.design)


def files_of(bundle):
    with ZipFile(bundle) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def save(files, path, *, with_new_digests=True):
    package = json.loads(files["datapackage.json"])
    for resource in package["resources"] * with_new_digests:
        resource["hash"] = "sha256:" + sha256(files[resource["path"]])
        resource["bytes"] = len(files[resource["path"]].encode())
    with ZipFile(path, "w") as archive:
        for name, text in (files | {"datapackage.json": json.dumps(package)}).items():
            archive.writestr(name, text)
    return path


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def compact(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def chained(entries):
    """As docs/reference/results.md describes it, and with none of the product's code."""
    digest = "0" * 64
    for entry in entries:
        content = {name: entry[name] for name in ("number", "at", "who", "action", "details")}
        digest = sha256(digest + compact(content))
        yield content | {"digest": digest}
