"""What a column's header says about it, in English, Spanish and Portuguese."""

import re
from collections.abc import Sequence
from typing import Literal

from cases.material.answer_file import Columns
from cases.tables.limits import NAME_CHARACTERS
from cases.tables.vocabulary import LINKING_WORDS, Vocabulary, spelling_key, words

Role = Literal[
    "case",
    "question",
    "system",
    "answer",
    "run",
    "variant",
    "masking",
    "group",
    "images",
    "case_authors",
    "author",
    "facts",
    "guideline",
    "criteria",
]

_PATIENT = (
    "patientid subjectid idpaciente pacienteid patientpseudonym patientpseudoid pseudopatientid"
    " patientcode patientno patientnumber codigopaciente numeropaciente seudonimopaciente"
    " pseudonimopaciente iddoente"
)
# Each role's headers, best first: "case_id" wins over "id", but two of one rank are ambiguous.
_RANKS: dict[Role, tuple[str, ...]] = {
    "case": (
        "caseid caseno casenumber idcaso casoid numerocaso ncaso nocaso",
        "questionid questionno questionnumber qid qnum qno promptid itemid sampleid vignetteid"
        " idpregunta preguntaid numeropregunta idpergunta perguntaid numeropergunta idquestao",
        "id identifier identificador uid uuid",
        "case caso item no n nr num number numero #",
    ),
    "question": (
        "question questions questiontext patientquestion userquestion pregunta preguntas pergunta"
        " perguntas questao textopregunta textopergunta preguntapaciente perguntapaciente",
        "prompt userprompt prompttext instruction query enunciado instruccion instrucao consulta",
        "input vignette vineta vinheta casoclinico clinicalcase casetext scenario entrada",
    ),
    "system": (
        "system systemname systemid model modelname modelid llm sistema modelo nombremodelo"
        " nomemodelo nombresistema nomesistema",
        "generator chatbot responder respondent",
    ),
    "answer": (
        "answer answertext response responsetext modelanswer modelresponse modeloutput respuesta"
        " resposta respuestamodelo respostamodelo textorespuesta textoresposta",
        "output completion reply generation answers responses respuestas respostas salida saida",
        "transcript conversation dialogue messages conversacion conversa dialogo",
    ),
    "run": (
        "run runid runno runnumber runindex epoch repetition replicate ejecucion repeticion"
        " execucao repeticao",
    ),
    # Not a bare "variant", which may be a genetic one.
    "variant": ("casevariant variantcase variantecaso",),
    "masking": ("maskinglevel masklevel masking nivelenmascaramiento nivelmascaramento",),
    "group": (f"groupid idgrupo grupoid {_PATIENT}", "group grupo"),
    "images": ("image images imagefile imagefiles imagepath imagen imagenes imagem imagens",),
    "facts": ("facts casefacts hechos fatos",),
    "guideline": ("guideline guidelines caseguideline clinicalguideline guia diretriz diretrizes",),
    "criteria": ("criteria casecriteria criterios", "rubric rubrics rubrica"),
    "case_authors": (
        "caseauthor caseauthors casewriter casewrittenby questionauthor questionauthors"
        " questionwriter promptauthor vignetteauthor authorcase authorscase authorquestion"
        " autorcaso autorescaso autorpregunta autorpergunta autorquestao",
        "caseauthoremail caseauthorname questionauthoremail questionauthorname",
    ),
    "author": (
        "answerauthor responseauthor authoranswer authorresponse answeredby answerwriter"
        " autorrespuesta autorresposta",
        "answerauthoremail answerauthorname",
        "author authors writer writtenby autor autora autores",
        "authoremail authorname",
    ),
}
# Fields that the product itself reads, with their other spellings.
_FIELDS = {
    "specialty": "specialties speciality specialities medicalspecialty medicalspeciality"
    " clinicalspecialty clinicalspeciality casespecialty especialidad especialidade",
    "required_specialty": "requiredspecialty requiredspeciality specialtyrequired",
    "required_language": "requiredlanguage languagerequired",
    "variant": "geneticvariant",
    "split": "splits casesplit datasplit datasetsplit splitname partition particion particao",
    # Not a bare "source" or "version", which may be the answer's and must pass as any other field.
    "case_source": "casesource questionsource datasource sourcecase sourcedataset fuentecaso"
    " fontecaso origencaso origemcaso",
    "case_version": "caseversion questionversion datasetversion versioncase versioncaso versaocaso",
    "language": "languages lang caselanguage questionlanguage idioma lengua lingua",
    "institution": "institutions caseinstitution hospital organisation organization institucion"
    " instituicao",
    "reference": "referenceanswer referenceanswers referenceresponse refanswer gold goldanswer"
    " goldenanswer goldstandard goldstandardanswer groundtruth idealanswer idealresponse"
    " idealcompletion expectedoutput expectedresponse"
    " expectedanswer correctanswer referencia respuestareferencia respostareferencia"
    " respuestacorrecta respostacorreta respuestaesperada respostaesperada gabarito"
    " key answerkey correctoption solution solucion solucao esperado",
}
_ROLES = Vocabulary(_RANKS)
role_of, best_for = _ROLES.role_of, _ROLES.best_for
known_field = Vocabulary({name: f"{name} {keys}" for name, keys in _FIELDS.items()}).role_of

_ABOUT_THE_CASE = re.compile(
    r"""(?:
    comm?ent\w*|kommentar|note|nota|notas|remark|remarque|observa\w+|obs|annotation|anota\w+
    |feedback|memo|thought|opinion|opiniao|critique|review|reviewer|revisor|revisao|rater|annotator
    |avalia\w+|evalua\w+|assessment|judge?ment|verdict|issue|concern|todo|misc|other|extra|info
    |ref|referenc\w+|gold|golden|truth|ideal|expected|esperad[oa]|correct[oa]?|corret[oa]|key
    |gabarito|solution|solucion|solucao|target|label|rubric|rubrica|criteri\w+|guideline|must|nice
    |explanation|explica\w+|rationale|justifica\w+|reason|motivo|citation|source|fuente|fonte
    |difficulty|dificultad|dificuldade|complexity|level|nivel|severity|gravedad|gravidade|urgency
    |priority|risk|harm|score|rating|grade|rank|puntuacion|pontuacao|accuracy|quality|winner
    |preferred|preference|error|flag|status|estado|category|categories|categoria|type|tipo|topic
    |tema|theme|subject|domain|area|specialty|speciality|especialidade?|department|setting|site
    |tag|keyword|language|lang|idioma|lingua|country|pais|age|edad|idade|sex|sexo|gender|genero
    |ethnicity|race|patient|paciente|diagnosis|diagnostico|icd|history|historia|symptom|sintoma
    |context|contexto|background|description|descripcion|descricao|detail|summary|resumen|resumo
    |title|titulo|option|opcion|opcao|opcoes|choice|alternativa|question|pregunta|pergunta|prompt
    |instruction|input|translation|traduccion|traducao|date|fecha|data|time|timestamp|year|created
    |updated|url|link|author|autor|name|nombre|nome|id|index|split|dataset|batch|run|seed|version
    |temperature|token|latency|cost|length|count|meta|metadata
    )(?:e?s)?\d*""",
    re.VERBOSE,
)
_NEUTRAL = re.compile(
    r"\d+|case|caso|clinic(?:al|[oa])|medical|additional|general|internal|standard|final|my|text"
    r"|and|answer|response|respuesta|resposta"
)
_MODEL = re.compile(
    r"(?:chat|med|bio|huatuo)?(?:gpt|claude|gemini|gemma|bard|palm|llama|mistral|mixtral|qwen"
    r"|deepseek|grok|copilot|perplexity|openevidence|meditron|davinci|sonnet|opus|haiku)\w*|o[134]"
)
_SOURCE = re.compile(
    r"(?:model|modelo|system|sistema|llm|ai|ia|bot|chatbot|baseline|physician|doctor|clinician"
    r"|nurse|pharmacist|expert|specialist|resident|human|humano|medic[oa])\d*"
)
_ANSWER_WORD = r"(?:answer|response|reply|output|completion|respuesta|resposta)s?"
_ANSWER_AFFIX = re.compile(
    rf"^{_ANSWER_WORD}[\s_.:-]+(?:(?:from|by|of|de|del|do|da)[\s_]+)?|[\s_.:-]+{_ANSWER_WORD}$",
    re.IGNORECASE,
)
_QUESTION_SETS = {"question", "case", "prompt", "vignette", "pregunta", "pergunta", "caso"}
_GRADE = re.compile(
    r"pred\w*|correct[oa]?|corret[oa]|score|rating|grade|accuracy|pass(?:ed)?|success|latency"
    r"|duration|tokens?|cost|confidence"
)
_UNNAMED = re.compile(r"unnamed: ?\w+", re.IGNORECASE)


def _rank(header: str, role: Role) -> int:
    """Below zero for a header of another role, or of none."""
    found = _ROLES.match(header)
    return found[1] if found and found[0] == role else -1


def names_an_author(header: str) -> bool:
    return role_of(header) in ("case_authors", "author")


def names_a_patient(header: str) -> bool:
    return spelling_key(header) in _PATIENT.split()


def may_name_case_authors(header: str) -> bool:
    """True of a bare "author", which does not say what was written."""
    return _rank(header, "author") >= 2


def field_names(headers: Sequence[str]) -> dict[str, str]:
    """Each header's key among a case's fields. Of two spellings of one field, one keeps its own."""
    names = {header: header.lower() for header in headers}
    for header in headers:
        if (name := known_field(header)) and name not in names.values():
            names[header] = name
    return names


def names_questions(name: str) -> bool:
    """True of a file or a sheet called "Questions" or "cases_v2"."""
    telling = [word for word in words(name) if not word.removeprefix("v").isdigit()]
    return len(telling) == 1 and telling[0].removesuffix("s") in _QUESTION_SETS


def grades(header: str) -> bool:
    """True of a column about how an answer did, which must not define a subgroup."""
    return not known_field(header) and any(map(_GRADE.fullmatch, words(header)))


def may_number_rows(header: str) -> bool:
    """True of a bare "id" or "no.", which does not say what it counts."""
    return _rank(header, "case") >= 2 and spelling_key(header) not in ("case", "caso")


def header_likeness(cells: Sequence[str], columns: Columns) -> int:
    """How many known or chosen names a row holds. Zero without the question's or an id's."""
    names = [cell for cell in cells if cell.strip() and len(cell) <= NAME_CHARACTERS]
    keys = {spelling_key(name) for name in names}
    roles = set(filter(None, map(role_of, names)))
    choices = (columns.case, columns.question, columns.system, columns.answer, *columns.systems)
    chosen = keys & {spelling_key(choice) for choice in choices if choice}
    has_question = "question" in roles or spelling_key(columns.question or "") in chosen
    # A bare "no" is as likely to be an answer.
    has_id = spelling_key(columns.case or "") in chosen or any(
        0 <= _rank(name, "case") < 3 for name in names
    )
    if len(names) < 2 or not (has_question or has_id):
        return 0
    return len(roles) + len(chosen) + len(_RANKS) * has_question


def unnamed(column: str) -> str:
    """A stand-in for a missing header, spelled as pandas does."""
    return f"Unnamed: {column}"


def is_unnamed(header: str) -> bool:
    return bool(_UNNAMED.fullmatch(header))


def describes_the_case(header: str) -> bool:
    return bool(known_field(header)) or any(map(_ABOUT_THE_CASE.fullmatch, words(header)))


def only_describes_the_case(header: str) -> bool:
    """False where some other word, as in "Symptom Checker", could make it a product's name."""
    if known_field(header):
        return True
    telling = (word for word in words(header) if word not in LINKING_WORDS)
    return all(_ABOUT_THE_CASE.fullmatch(word) or _NEUTRAL.fullmatch(word) for word in telling)


def names_a_model(header: str) -> bool:
    return any(map(_MODEL.fullmatch, [*words(header), spelling_key(header)]))


def names_a_source(header: str) -> bool:
    """True of "physician" or "Model A", which may hold answers, or only somebody's name."""
    return any(map(_SOURCE.fullmatch, words(header)))


def says_answer(header: str) -> bool:
    return bool(_ANSWER_AFFIX.search(header))


def system_name(header: str) -> str:
    """The header less its word for "answer", unless that leaves only a letter or a number."""
    name = _ANSWER_AFFIX.sub("", header)
    return name if len(name) > 1 and not name.isdigit() else header
