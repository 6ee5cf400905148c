"""Which column of a list of people holds what."""

from collections.abc import Sequence

from annotate.errors import Refusal
from cases.tables.problems import listed
from cases.tables.readers.sought import Sought
from cases.tables.table import FileTable
from cases.tables.vocabulary import Vocabulary, words

_RANKS = {
    "name": (
        "fullname reviewername displayname nombrecompleto nomecompleto",
        "name names nombre nome",
        "reviewer reviewers person expert revisor",
    ),
    "first name": ("firstname firstnames givenname forename",),
    "last name": ("lastname surname familyname apellido apellidos sobrenome apelido",),
    "email": (
        "email emails emailaddress emailaddresses mail revieweremail workemail contactemail emailid"
        " correo correoelectronico correioeletronico enderecoemail",
    ),
    "profession": ("profession occupation profesion profissao", "jobtitle job position role"),
    "specialties": (
        "specialty specialties speciality specialities medicalspecialty medicalspeciality"
        " specialization specialisation especialidad especialidades especialidade",
    ),
    "languages": (
        "language languages languagesspoken spokenlanguages idioma idiomas lingua linguas",
    ),
    "conflicts": (
        "conflict conflicts conflictinterest conflictsinterest conflictinterests declaredconflicts"
        " competinginterests coi conflicto conflictos conflictointereses conflictosinteres"
        " conflito conflitos conflitointeresses conflitosinteresse",
    ),
    "country": ("country countrypractice pais",),
    "years in practice": (
        "yearsinpractice yearspractice yearsexperience experienceyears anosexperiencia anospractica"
        " anospratica",
        "years experience anos experiencia",
    ),
    "capacity": ("capacity capacityitems maxitems maximumitems capacidad capacidade",),
    "adjudicates": (
        "adjudicates adjudicator adjudicate canadjudicate mayadjudicate thirdexpert adjudicador",
    ),
}
_DETAILS = Vocabulary(_RANKS)
_IDENTIFYING = {"name", "last name", "email"}


def find_columns(table: FileTable) -> dict[str, str]:
    """The header of each detail that the table has."""
    known = {header: found for header in table.headers if (found := _detail(header))}
    columns = {}
    for detail, rank in sorted(known.values(), reverse=True):
        columns[detail] = [header for header in known if known[header] == (detail, rank)]
    for detail, headers in columns.items():
        if len(headers) > 1:
            raise Refusal(
                f"{table.source}: each of the columns {listed(headers)} could hold the {detail}. "
                "Rename all but one."
            )
    if not _IDENTIFYING & columns.keys():
        raise Refusal(
            f'{table.source}: no column is called "name" or "email". Rename one, or add a header '
            f"row if there is none. The columns are {listed(table.headers)}."
        )
    return {detail: headers[0] for detail, headers in columns.items()}


def is_full_name(header: str) -> bool:
    """False of a bare "Name", which beside "Surname" is the first name."""
    return _detail(header) != ("name", 1)


def _detail(header: str) -> tuple[str, int] | None:
    if "@" in header:
        return None
    # "Language(s)" and "Capacity (items)" are known by what precedes the bracket.
    found = _DETAILS.match(header) or _DETAILS.match(header.split("(")[0])
    if not found and {"conflict", "conflicts"} & set(words(header)):
        return "conflicts", 1  # An overlooked conflict would let someone rate their own product.
    return found


def _likeness(cells: Sequence[str]) -> int:
    details = {found[0] for found in map(_detail, cells) if found}
    is_header = details & _IDENTIFYING and not any("@" in cell for cell in cells)
    return len(details) if is_header else 0


PEOPLE = Sought("people", _likeness, sheet_remedy="Delete or hide the others.")
