"""A phone with an authenticator app, written from RFC 6238 and not from the library's code."""

import base64
import hmac
import re
import time

SET_UP = "/account/second-factor/set-up/"


def code_at(key, seconds):
    digest = hmac.digest(base64.b32decode(key), int(seconds // 30).to_bytes(8), "sha1")
    start = digest[-1] % 16
    return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"


class Phone:
    def __init__(self, page):
        self.key = re.search(r"otpauth://totp/[^?]*\?secret=(\w+)", page)[1]

    def code(self, ahead=0):
        return code_at(self.key, time.time() + ahead)


def enrol(client):
    """The phone, and the recovery codes."""
    phone = Phone(client.get(SET_UP).text)
    codes = re.findall(r"<code>(\d{8})</code>", client.post(SET_UP, {"code": phone.code()}).text)
    assert len(codes) == 10
    return phone, codes
