"""An OpenID Connect provider on loopback: the code flow, with PKCE and signed tokens."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, SECRET = "annotate", "a secret of the tests"


def new_key():
    return rsa.generate_private_key(65537, 2048)


class Provider(ThreadingHTTPServer):
    """`person` is who is signed in there. `forged` claims and `signing_key` spoil its tokens."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.key = f"http://127.0.0.1:{self.server_port}", new_key()
        self.reset()

    def reset(self):
        self.person = {"sub": "ana", "email": "Ana@hospital.example", "email_verified": True}
        self.forged, self.signing_key, self.codes = {}, self.key, {}
        self.checked_ago, self.address_in_token, self.tells_when = 0, True, True

    @property
    def settings(self):
        return {"OIDC_URL": self.url, "OIDC_CLIENT_ID": CLIENT_ID, "OIDC_SECRET": SECRET}

    def authorise(self, address):
        """Where it sends the browser back to."""
        asked = dict(parse_qsl(urlsplit(address).query))
        assert (asked["client_id"], asked["response_type"]) == (CLIENT_ID, "code")
        assert set(asked["scope"].split()) == {"openid", "email"}
        ago = self.checked_ago if self.checked_ago <= int(asked["max_age"]) else 0
        self.codes[code := secrets.token_hex()] = asked | {"auth_time": int(time.time() - ago)}
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def tokens(self, form, authorization):
        asked = self.codes.pop(form["code"], None)
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        if not (
            asked
            and authorization
            == "Basic " + base64.b64encode(f"{CLIENT_ID}:{SECRET}".encode()).decode()
            and proof.decode().rstrip("=") == asked["code_challenge"]
            and form["redirect_uri"] == asked["redirect_uri"]
        ):
            return None
        now = int(time.time())
        claims = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 300}
        claims |= {"nonce": asked["nonce"]}
        claims |= {"auth_time": asked["auth_time"]} if self.tells_when else {}
        claims |= self.person if self.address_in_token else {"sub": self.person["sub"]}
        token = jwt.encode(claims | self.forged, self.signing_key, "RS256", {"kid": "one"})
        return {"access_token": "granted", "token_type": "Bearer", "id_token": token}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server
        match urlsplit(self.path).path:
            case "/.well-known/openid-configuration":
                names = (
                    "authorization_endpoint",
                    "token_endpoint",
                    "userinfo_endpoint",
                    "jwks_uri",
                )
                self.reply({"issuer": provider.url} | {n: f"{provider.url}/{n}" for n in names})
            case "/jwks_uri":
                key = jwt.algorithms.RSAAlgorithm.to_jwk(provider.key.public_key(), as_dict=True)
                self.reply({"keys": [key | {"kid": "one"}]})
            case "/userinfo_endpoint" if self.headers["Authorization"] == "Bearer granted":
                self.reply(provider.person)
            case "/authorization_endpoint":
                self.send_response(302)
                self.send_header("Location", provider.authorise(self.path))
                self.end_headers()
            case _:
                self.reply(None)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.reply(self.server.tokens(form, self.headers["Authorization"]))

    def reply(self, document):
        self.send_response(200 if document else 400)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document or {"error": "invalid_request"}).encode())

    def log_message(self, *args):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
