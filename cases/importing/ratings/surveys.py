"""What survey tools, such as Google Forms, Qualtrics and REDCap, add to what they save."""

import re
from collections.abc import Sequence
from dataclasses import replace

from annotate.wording import counted
from cases.tables.table import FileTable, Row, folded
from cases.tables.vocabulary import spelling_key

_MARKS = re.compile(
    "timestamp|marcatemporal|carimbodatahora|completiontime|startdate|recordeddate|responseid"
    r"|horafinalizacion|horaconclusao|recordid|redcap\w+|lastpage|startlanguage"
)
_BESIDE = re.compile(
    r"starttime|lastmodifiedtime|enddate|status|ipaddress|progress|durationinseconds|finished"
    r"|recipient\w+|external(data)?reference|location(lat|long)itude|distributionchannel"
    r"|userlanguage|q(recaptcha|relevantid|ballot)\w*|\w+timestamp|surveyidentifier|eventname"
    r"|repeatinstrument|repeatinstance|\w*(firstclick|lastclick|pagesubmit|clickcount)"
    r"|responseset|locationaccuracy|sc\d+|horainicio|horaultimamodifica\w+|totalpoints"
    r"|collectorid|customdata\d*|submitdate|datesubmitted|seed|token|datestamp|ipaddr|refurl"
)
# Qualtrics' order of display, and what a quiz adds to each question.
_ADDED = re.compile(r".+_DO(_.+)?|.+ - Display Order.*|Points - .+|.+ \[Score\]")
_OUT_OF = re.compile(r"[\d.,]+ / \d+")
NOBODY = {"anonymous", "anonym", "anonyme", "anónimo", "anônimo", "anônima"}
_FORM_STATES = {"0", "1", "2", "incomplete", "unverified", "complete"}
# Best first.
_RESPONDENT = (
    r"(whatis|please(enter|type|write)|enter)?your(full|rater|reviewer)?(name|initials|code|id)",
    r"((full)?name|nombre|nome)\d?|initials|(participant|respondent|evaluator|assessor)(id|name)?"
    "|(rater|reviewer|evaluator|assessor)s?initials|enteredby|evaluador|avaliador|revisor",
    r"(your)?email(address)?|username|(direccion)?correoelectronico|enderecoemail"
    "|recipientemail",
)
_TRIALS = {
    "status": {"survey preview", "survey test", "spam", "1", "2", "8"},
    "distributionchannel": {"preview", "test"},
}
_NUMBERING = {"completiontime", "horafinalizacion", "horaconclusao", "lastpage"}
_ENTRANT = "Entered by"
_CHECKBOX = re.compile(r".+___\w+|.+\(choice=.*\)")


def is_survey(headers: Sequence[str]) -> bool:
    return any(_MARKS.fullmatch(spelling_key(header)) for header in headers)


def own_columns(table: FileTable) -> list[str]:
    """The tool's columns, which hold no rating."""
    if not is_survey(table.headers):
        return []
    keys = {header: spelling_key(header) for header in table.headers}
    redcap = any(key.startswith(("recordid", "redcap")) for key in keys.values())

    def is_own(header: str, key: str) -> bool:
        if redcap and re.fullmatch(r".+_complete|Complete\?.*", header):
            return {folded(str(cell)) for cell in table.column(header)} <= _FORM_STATES
        if key == "score" and header in table.headers[1:3]:  # of a quiz in Google Forms
            cells = {*map(str, table.column(header))}
            return cells == {"0"} or all(map(_OUT_OF.fullmatch, cells))
        if key == "id":  # Microsoft Forms and LimeSurvey number their responses.
            return not _NUMBERING.isdisjoint(keys.values())
        return bool(_MARKS.fullmatch(key) or _BESIDE.fullmatch(key) or _ADDED.fullmatch(header))

    return [header for header, key in keys.items() if is_own(header, key)]


def respondent_columns(headers: Sequence[str]) -> list[str]:
    """Those that may say who answered, best first."""
    return [h for who in _RESPONDENT for h in headers if re.fullmatch(who, spelling_key(h))]


def is_checkbox(header: str) -> bool:
    return bool(_CHECKBOX.fullmatch(header))


def with_entrants(table: FileTable) -> FileTable:
    """REDCap's double data entry saves record 7 as "7--1" and "7--2"."""
    record = table.headers[0]
    cells = (str(row.cells.get(record, "")) for row in table.rows)
    if spelling_key(record) != "recordid" or not all(c[-3:] in ("--1", "--2") for c in cells):
        return table
    split = ((row, str(row.cells[record])) for row in table.rows)
    rows = [Row(row.place, row.cells | {record: id_[:-3], _ENTRANT: id_[-1]}) for row, id_ in split]
    return replace(table, headers=(*table.headers, _ENTRANT), rows=rows)


def without_trials(table: FileTable) -> FileTable:
    """Qualtrics saves the author's previews among the responses."""
    keys = {spelling_key(header): header for header in table.headers}
    if "responseid" not in keys or not keys.keys() & {"recordeddate", "distributionchannel"}:
        marks = {keys["status"]: {"survey preview"}} if "status" in keys else {}
    else:
        marks = {keys[key]: values for key, values in _TRIALS.items() if key in keys}

    def is_trial(row: Row) -> bool:
        return any(folded(str(row.cells.get(h, ""))) in values for h, values in marks.items())

    rows = [row for row in table.rows if not is_trial(row)] if marks else table.rows
    if not (trials := len(table.rows) - len(rows)):
        return table
    note = f"Passed over {counted(trials, 'row')} of a survey’s preview, test or spam."
    return replace(table, rows=rows, notes=(*table.notes, note))
