"""`make translations`: brings the catalogues up to date with the source, without GNU gettext."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

LOCALE = Path(__file__).resolve().parent
ROOT = LOCALE.parent.parent
PACKAGES = ("frontend", "adjudication", "reviews", "cases", "annotate")
KEYWORDS = {**DEFAULT_KEYWORDS, "gettext_noop": None, "gettext_lazy": None, "ngettext_lazy": (1, 2)}
HEADERS = {"Language", "Plural-Forms", "MIME-Version", "Content-Type", "Content-Transfer-Encoding"}
# Django's and allauth's own Portuguese lacks these, or has another word for "password" than ours.
BORROWED = (
    "Password",
    "The email address and/or password you specified are not correct.",
    "This password is too common.",
    (
        "This password is too short. It must contain at least %d character.",
        "This password is too short. It must contain at least %d characters.",
    ),
)


class Undated(Catalog):
    """Without Babel's dates and made-up people, so that a second run changes nothing."""

    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        return [header for header in self._get_mime_headers() if header[0] in HEADERS]

    @mime_headers.setter
    def mime_headers(self, headers: Iterable[tuple[str, str]]) -> None:
        self._set_mime_headers(headers)


def sources() -> Iterator[str]:
    for path in sorted((ROOT / "frontend/templates").rglob("*.*")):
        lines = templatize(path.read_text("utf-8")).splitlines()
        # The result is only nearly Python: its indentation would stop the tokenizer.
        yield "\n".join(line.lstrip() for line in lines)
    for package in PACKAGES:
        for path in sorted((ROOT / package).rglob("*.py")):
            yield path.read_text("utf-8")


def extracted() -> Catalog:
    found = Catalog()
    for source in sources():
        for _, text, _, context in extract("python", BytesIO(source.encode()), KEYWORDS):
            found.add(text, context=context)
    for text in BORROWED:
        found.add(text)
    return found


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def updated(old: Catalog, found: Catalog) -> Catalog:
    """A reworded message starts empty: a near match could give a reviewer the wrong meaning."""
    new = Undated(old.locale, header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = [("Plural-Forms", old.plural_forms)]  # Babel's own add one for millions.
    for message in found:
        if message.id:
            new[message.id] = old.get(message.id, message.context) or message.clone()
    return new


def compiled(catalogue: Catalog) -> bytes:
    file = BytesIO()
    write_mo(file, catalogue)
    return file.getvalue()


def main() -> None:
    found = extracted()
    for path in sorted(LOCALE.glob("*/LC_MESSAGES/django.po")):
        catalogue = updated(read(path), found)
        with path.open("wb") as file:
            write_po(file, catalogue, width=0, no_location=True)
        path.with_suffix(".mo").write_bytes(compiled(catalogue))
        print(f"{path.relative_to(ROOT)}: {len(catalogue)} messages")


if __name__ == "__main__":
    main()
