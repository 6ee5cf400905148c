import re
from http.cookiejar import CookieJar
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener


def address_of(url, page):
    """Where the page's form goes. An item may come as the very reply to the one before it."""
    item = re.search(r'data-draft="(/review/[\w-]+/)draft/"', page)
    return urljoin(url, item[1]) if item else url


class Visitor:
    """A browser without a screen. Any status but success raises."""

    def __init__(self, link):
        self.cookies = CookieJar()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        self.home, _ = self.post(*self.get(link))

    def get(self, address, data=None):
        with self.opener.open(address, data, timeout=120) as response:
            page = response.read().decode()
            return address_of(response.url, page), page

    def post(self, address, page, **fields):
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page)[1]
        return self.get(address, urlencode({"csrfmiddlewaretoken": token, **fields}).encode())

    def next_item(self, study="study-1"):
        address, page = self.get(f"{self.home}studies/{study}/next/")
        if consent := re.search(r'name="accepted" value="(\w+)"', page):
            return self.post(address, page, accepted=consent[1])
        return address, page
