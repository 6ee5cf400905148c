"""How a call travels. Every server here is the test's own, on loopback."""

import ssl
import threading
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from socketserver import StreamRequestHandler, TCPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from reviews.collecting.endpoint import Endpoint, Request, ask
from tests.reviews.collecting.endpoint import completion, mock_endpoint

REQUEST = Request("m", [{"role": "user", "content": "Why?"}], 0, 9)


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    for name in ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def private(tmp_path):
    """An endpoint that is its own authority."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=Test"), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    host = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = builder.add_extension(host, critical=False).sign(key, hashes.SHA256())
    (public := tmp_path / "authority.pem").write_bytes(certificate.public_bytes(Encoding.PEM))
    secret = tmp_path / "key.pem"
    secret.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(public, secret)
    with mock_endpoint(tls) as mock:
        mock.authority = str(public)
        yield mock


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_private_authority_is_trusted_only_once_it_is_named(private, variable, monkeypatch):
    fault = ask(Endpoint(private.url, "", 60), REQUEST)
    assert (fault.remedy, fault.may_be_billed, private.asked) == ("unreachable", False, [])
    monkeypatch.setenv(variable, private.authority)
    assert ask(Endpoint(private.url, "", 60), REQUEST).text == "Rest."


def test_the_proxy_is_asked_unless_the_host_is_excepted(private, monkeypatch):
    lines = []

    class Refusing(StreamRequestHandler):
        def handle(self):
            lines.append(self.rfile.readline().decode())
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", private.authority)
    with TCPServer(("127.0.0.1", 0), Refusing) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.server_address[1]}")
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        assert ask(Endpoint(private.url, "", 60), REQUEST).remedy == "unreachable"
        assert lines[0].startswith(f"CONNECT {private.url.split('/')[2]} ")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert ask(Endpoint(private.url, "", 60), REQUEST).text == "Rest."


def test_a_redirect_is_not_followed():
    with mock_endpoint() as first, mock_endpoint() as second:
        first.in_turn((307, {}, {"Location": f"{second.url}/chat/completions"}))
        assert ask(Endpoint(first.url, "", 60), REQUEST).remedy == "pause"
        assert second.asked == []


def test_silence_and_hanging_up_are_told_apart_and_may_be_billed():
    done = threading.Event()
    with mock_endpoint() as mock:
        mock.in_turn(None, lambda: done.wait(60) and completion())
        faults = [ask(Endpoint(mock.url, "", seconds), REQUEST) for seconds in (60, 0.1)]
        done.set()
    assert [(f.says, f.may_be_billed) for f in faults] == [("broke off", True), ("timed out", True)]
