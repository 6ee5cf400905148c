from django.conf.locale import LANG_INFO

_NAMES = {
    str(spelling).casefold(): str(language["name"])
    for code, language in LANG_INFO.items()
    if "name" in language and "-" not in code
    for spelling in (code, language["name"], language["name_local"])
} | {"zh": "Chinese"}


def language_name(spelling: str) -> str:
    """“Spanish” for es, es-MX or español, so that files and profiles match. Others are kept."""
    return _NAMES.get(spelling.casefold().replace("_", "-").partition("-")[0], spelling)
