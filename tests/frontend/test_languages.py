import re
from gettext import GNUTranslations
from io import BytesIO

import pytest
from django.test import Client
from django.utils import translation

from annotate.accounts.credentials import create_account
from frontend.locale import update
from reviews.models import Profile, Rating
from reviews.protocol.document import DEFAULT_CONSENT, TEMPLATES, load_protocol
from tests.support.studies import FINE_RUBRIC, coordinator, open_study, reviewers, sign_in

LANGUAGES = ("es", "pt")
WORDS = {
    "es": {
        "consent": ["Valoración de respuestas médicas", "Participo por voluntad propia", "Acepto"],
        "review": ["Lea el caso", "Demasiado categórica", "Ningún daño", "Enviar revisión"],
        "error": "<bdi>¿En qué medida es completa?</bdi> – Elija una opción.",
        "home": ["Sus estudios", "Valoración de respuestas médicas", "Hechos: 1"],
    },
    "pt": {
        "consent": ["Avaliação de respostas médicas", "Participo por livre vontade", "Concordo"],
        "review": ["Leia o caso", "Categórica demais", "Nenhum dano", "Enviar revisão"],
        "error": "<bdi>Em que medida é completa?</bdi> – Escolha uma opção.",
        "home": ["Seus estudos", "Avaliação de respostas médicas", "Feitos: 1"],
    },
}


@pytest.fixture(autouse=True)
def _english_afterwards():
    """A request leaves its language active in the thread, for whichever test comes next."""
    yield
    translation.deactivate()


@pytest.fixture(scope="module")
def marked():
    return {message.id for message in update.extracted() if message.id}


def po_file(language):
    return update.LOCALE / language / "LC_MESSAGES/django.po"


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return sorted(re.findall(r"%\(\w+\)\w|%.?|</?\w+>", text))


def missing(words, page):
    return [each for each in words if each not in page.text]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_message_is_translated_with_the_same_placeholders(language, marked):
    catalogue = update.read(po_file(language))
    assert {m.id for m in catalogue if m.id} == marked, "Run `make translations`."
    for key in marked:
        message = catalogue[key]
        assert not message.fuzzy, key
        for english, translated in zip(forms(key), forms(message.string), strict=True):
            assert translated, english
            assert placeholders(translated) == placeholders(english), english


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_compiled_catalogue_matches_its_source(language):
    def messages(content):
        found = GNUTranslations(BytesIO(content))._catalog
        return {key: text for key, text in found.items() if key}

    stored = po_file(language).with_suffix(".mo").read_bytes()
    fresh = update.compiled(update.read(po_file(language)))
    assert messages(stored) == messages(fresh), "Run `make translations`."


@pytest.mark.parametrize(("language", "plural"), [("es", "revisiones"), ("pt", "revisões")])
def test_a_count_takes_the_plural(language, plural):
    thanks = "Thank you for your %(done)s review.", "Thank you for your %(done)s reviews."
    with translation.override(language):
        assert [plural in translation.ngettext(*thanks, n) for n in (0, 1, 2)] == [
            True,
            False,
            True,
        ]


def test_an_update_keeps_translations_adds_new_messages_and_drops_old_ones():
    found = update.Catalog()
    found.add("Case")
    found.add("Cases")
    new = update.updated(update.read(po_file("es")), found)
    assert {m.id: m.string or "" for m in new if m.id} == {"Case": "Caso", "Cases": ""}
    assert new.num_plurals == 2


@pytest.mark.parametrize("template", sorted(path.stem for path in TEMPLATES.glob("*.toml")))
def test_every_text_of_a_template_is_translated(template):
    protocol = load_protocol(template).protocol
    texts = {protocol.study.title, protocol.study.instructions, *protocol.form.case_fields}
    for question in protocol.form.questions:
        texts |= {question.label, question.help, *question.options}
    translations = protocol.form.translations
    assert sorted(each.text for each in translations) == sorted(texts - {""})
    assert all(each.es and each.pt for each in translations)


def choose(client, language):
    client.post("/language/", {"language": language})


def browse_in(client, language):
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = f"{language},en;q=0.5"


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("ask", "asked"), [(choose, "es"), (choose, "pt"), (browse_in, "es"), (browse_in, "pt-BR")]
)
def test_a_reviewer_works_in_their_language_and_the_same_values_are_stored(ask, asked):
    words = WORDS[asked[:2]]
    study = open_study(template="rubric", consenting=False)
    reviewer = reviewers(study)[0]
    client = sign_in(reviewer)
    ask(client, asked)

    page = client.get(f"/studies/{study.slug}/next/", follow=True)
    assert not missing([f'<html lang="{asked[:2]}">', *words["consent"]], page)
    digest = re.search(r'name="accepted" value="(\w+)"', page.text)[1]
    page = client.post(page.request["PATH_INFO"], {"accepted": digest}, follow=True)
    assert Profile.objects.get(member=reviewer).consent == DEFAULT_CONSENT

    address = page.request["PATH_INFO"]
    page = client.post(address, {"a-accuracy": "4"})
    assert not missing([words["error"], *words["review"]], page)
    assert 'name="a-certainty" value="About right"' in page.text
    client.post(address, FINE_RUBRIC)
    stored = dict(Rating.objects.values_list("question", "value"))
    assert (stored["accuracy"], stored["certainty"], stored["harm"]) == (4, "About right", 0)

    assert not missing(words["home"], client.get("/"))


@pytest.mark.django_db
@pytest.mark.parametrize("address", ["", "protocol/", "quality/", "panel/invite/"])
def test_a_coordinators_pages_stay_in_english(address):
    study = open_study()
    client = sign_in(coordinator(study))
    choose(client, "es")
    page = client.get(f"/studies/{study.slug}/{address}")
    assert not missing(['<html lang="en-gb">', "Sign out"], page)


@pytest.mark.django_db
def test_a_language_that_is_not_offered_falls_back_to_english():
    create_account("Someone")
    page = Client(HTTP_ACCEPT_LANGUAGE="de").get("/sign-in/")
    assert not missing(['<html lang="en-gb">', "Annotate is by invitation"], page)
