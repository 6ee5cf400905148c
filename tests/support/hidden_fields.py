from html.parser import HTMLParser


def hidden_entries(page):
    """What a browser would send of the page's hidden fields."""
    entries = {}

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            given = dict(attributes)
            if tag == "input" and given.get("type") == "hidden":
                entries.setdefault(given["name"], []).append(given["value"])

    Reader().feed(page)
    return entries
