"""The real server, sent what a TLS proxy sends."""

import json
import re
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from tests.support.services import free_port
from tests.whole.processes import serving

SITE = "https://review.example.org"
ME = {"name": "Dr Ito", "email": "ito@example.org", "password": "three plain words"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("proxied"), free_port()
    with serving("serve", cwd=folder, port=port, ANNOTATE_URL=SITE) as running:

        def send(method, address, body=None, **headers):
            line = HTTPConnection("127.0.0.1", int(port), timeout=30)
            line.request(
                method, address, body, {k.replace("_", "-"): v for k, v in headers.items()}
            )
            with line.getresponse() as reply:
                return reply.status, reply.headers, reply.read().decode()

        running.send, running.log = send, folder / "server.log"
        yield running


def test_one_setting_gives_the_scheme_the_links_and_the_client_s_address(server):
    [link] = [urlsplit(line.strip()) for line in server.output if line.startswith(SITE)]
    address = f"{link.path}?{link.query}"
    assert "open the link" in server.send("GET", link.path)[2]  # though it comes from loopback
    _, headers, page = server.send("GET", address)
    assert "max-age" in headers["Strict-Transport-Security"]
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page)[1]
    form = urlencode(ME | {"csrfmiddlewaretoken": token})
    sent = {
        "Cookie": headers["Set-Cookie"].partition(";")[0],
        "Content_Type": "application/x-www-form-urlencoded",
        "X_Forwarded_For": "203.0.113.9, 192.0.2.7",  # The first is the client's own claim.
    }
    assert server.send("POST", address, form, Origin="https://example.net", **sent)[0] == 403
    status, headers, _ = server.send("POST", address, form, Origin=SITE, **sent)
    assert status == 302
    assert all("Secure" in cookie for cookie in headers.get_all("Set-Cookie"))
    cookies = "; ".join(cookie.partition(";")[0] for cookie in headers.get_all("Set-Cookie"))
    upload = {"Content_Type": "multipart/form-data; boundary=x", "Cookie": cookies}
    upload["X_Forwarded_For"] = "192.0.2.7"
    assert server.send("POST", "/nowhere/", bytes(4 * 2**20), **upload)[0] == 404  # It was let in.
    assert server.send("GET", "/health/ready/", Host="10.0.0.5")[0] == 200

    log = server.log.read_text()
    posts = [line for line in map(json.loads, log.splitlines()) if line.get("method") == "POST"]
    assert {line["client"] for line in posts} == {"192.0.2.7"}
    assert link.query.partition("=")[2] not in log


@pytest.mark.parametrize("asks_first", [{}, {"Expect": "100-continue"}])
def test_a_body_past_the_limit_is_refused_before_any_of_it_is_sent(server, asks_first):
    upload = {"Content_Type": "multipart/form-data; boundary=x", "Content_Length": 502 * 2**20}
    status, _, text = server.send("POST", "/studies/study-1/import/", **upload, **asks_first)
    assert (status, text) == (413, "The upload is over the limit of 500 MB. Nothing was stored.")
    status, _, text = server.send(
        "POST", "/api/v1/studies", Content_Length=17 * 2**20, **asks_first
    )
    assert (status, json.loads(text)["error"]["code"]) == (413, "too_large")


@pytest.mark.parametrize(
    "claim", [{}, {"Cookie": "sessionid=" + "a" * 32}, {"Authorization": "Bearer annotate_a"}]
)
def test_a_stranger_s_upload_is_refused_before_any_of_it_is_sent(server, claim):
    upload = {"Content_Type": "multipart/form-data; boundary=x", "Content_Length": 4 * 2**20}
    status, _, text = server.send("POST", "/sign-in/", **upload, **claim)
    assert (status, text) == (403, "Sign in, and then send it again. Nothing was stored.")
    assert server.send("POST", "/api/v1/studies/study-1/uploads", **upload, **claim)[0] == 401
