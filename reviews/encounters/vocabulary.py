"""The words of orders and of a chart's headings, reduced so that two names of one test are equal.

It is English. In another language an order must use the chart's own words, or a model matches it.
"""

import re
from functools import lru_cache

from cases.material.accents import unaccented

Words = frozenset[str]


def _set(words: str) -> Words:
    return frozenset(words.split())


# Each meaning, with the ways to write it. Plurals need no entry.
_SPELLINGS = {
    "cbc": "complete blood count, full blood count, blood count, fbc, hemogram, haemogram",
    "wbc": "white blood cell, white cell, leukocyte, leucocyte, wcc",
    "rbc": "red blood cell, red cell",
    "hemoglobin": "haemoglobin, hb, hgb",
    "hematocrit": "haematocrit, hct",
    "platelet": "plt, thrombocyte",
    "hba1c": "a1c, hemoglobin a1c, haemoglobin a1c, glycated hemoglobin",
    "esr": "erythrocyte sedimentation rate, sedimentation rate, sed rate",
    "crp": "c reactive protein",
    "ldh": "lactate dehydrogenase",
    "tsh": "thyroid stimulating hormone, thyrotropin",
    "sodium": "na",
    "potassium": "k",
    "bicarbonate": "hco3",
    "urea": "bun, urea nitrogen",
    "creatinine": "cr",
    "glucose": "glu, sugar",
    "alp": "alkaline phosphatase",
    "ast": "aspartate aminotransferase, aspartate transaminase",
    "alt": "alanine aminotransferase, alanine transaminase",
    "bmp": "basic metabolic, metabolic panel, chemistry, biochemistry",
    "cmp": "comprehensive metabolic, complete metabolic",
    "kidneypanel": "renal function, kidney function, renal panel, rft",
    "lft": "liver function, liver enzyme, liver panel, hepatic function, hepatic panel",
    "coagulation": "clotting, coag",
    "aptt": "ptt, partial thromboplastin time, activated partial thromboplastin time",
    "pt": "prothrombin time",
    "ana": "antinuclear antibody, anti nuclear antibody",
    "ama": "antimitochondrial antibody, anti mitochondrial antibody",
    "achr": "acetylcholine receptor",
    "antibody": "ab",
    "cdiff": "c diff, c difficile, clostridium difficile, clostridioides difficile",
    "sti": "std, sexually transmitted infection",
    "ecg": "ekg, electrocardiogram, electrocardiography, 12 lead ecg",
    "eeg": "electroencephalogram, electroencephalography",
    "emg": "electromyography, electromyogram",
    "echocardiogram": "echo, echocardiography, tte",
    "ct": "computed tomography, cat scan",
    "mri": "magnetic resonance imaging, magnetic resonance, mr",
    "xray": "x ray, radiograph, radiography, plain film, xr",
    "chest xray": "cxr",
    "abdomen xray": "axr, kub",
    "ultrasound": "ultrasonography, sonography, sonogram, us",
    "mammogram": "mammography",
    "biopsy": "histopathology, histology",
    "urine": "urinalysis, urinary, ua",
    "stool": "fecal, faecal, feces, faeces",
    "csf": "cerebrospinal fluid, lumbar puncture, spinal tap",
    "synovial": "synovial fluid, arthrocentesis, joint aspiration, joint aspirate, joint fluid",
    "bloodculture": "blood culture",
    "blood": "serum, plasma",
    "bp": "blood pressure",
    "hr": "heart rate, pulse",
    "rr": "respiratory rate",
    "spo2": "oxygen saturation, pulse oximetry",
    "vital": "vital sign",
    "examination": "exam, examine, physical, inspection, palpation, auscultation",
    "abdomen": "abdominal, belly",
    "brain": "head, cerebral",
    "chest": "thorax, thoracic",
    "eye": "ophthalmic, ophthalmologic, ophthalmological, ocular",
    "heart": "cardiac, cardiovascular",
    "heart lung": "cardiopulmonary",
    "lung": "pulmonary, respiratory",
    "neuro": "neurologic, neurological",
    "pelvis": "pelvic",
    "skin": "dermatologic, dermatological",
    "spine": "spinal",
    "kidney": "renal",
    "liver": "hepatic",
    "rectum": "rectal",
}
_PHRASES = {
    tuple(spelling.split()): meaning.split()
    for meaning, spellings in _SPELLINGS.items()
    for spelling in spellings.split(", ")
}
_LONGEST = max(map(len, _PHRASES))

# They say nothing of which test is meant.
_IDLE = _set(
    "a an the of for in on to and or with without at s please order check get perform do obtain "
    "run patient test testing study level count panel profile screen screening scan assay anti "
    "titer titre analysis result finding comment description measurement contrast stat urgent "
    "view all any every everything other available relevant routine full complete basic "
    "lab laboratory work workup up bloodwork investigation diagnostic imaging radiology"
)
_PANELS = {
    "cbc": _set("wbc hemoglobin hematocrit platelet differential mcv"),
    "electrolyte": _set("sodium potassium chloride bicarbonate"),
    "kidneypanel": _set("urea creatinine egfr"),
    "lft": _set("ast alt alp bilirubin albumin ggt"),
    "coagulation": _set("pt aptt inr"),
}
_PANELS["bmp"] = (
    _PANELS["electrolyte"] | _PANELS["kidneypanel"] | _set("glucose calcium electrolyte")
)
_PANELS["cmp"] = _PANELS["bmp"] | _PANELS["lft"] | _set("bmp lft")

EXAMINATION, BLOOD = "examination", "blood"
SPECIMENS = _set("urine stool csf synovial sputum")
USUALLY_OF_BLOOD = _PANELS["cmp"] | _PANELS["cbc"] | _set("rbc protein osmolality ph neutrophil")
# How a test is done. An entry that does not say so is still that test.
MANNERS = _set(
    "excisional incisional core needle punch microscopy differential diff sensitivity lateral pa "
    "ap upright supine iv transabdominal fasting random"
)
SIDES = _set("left right")
SITES = _set(
    "abdomen ankle arm bone brain breast chest ear elbow eye finger foot gallbladder hand heart "
    "hip joint kidney knee leg liver lumbar lung lymph neck neuro node pelvis rectum shoulder "
    "skin spine thyroid wrist"
)
_REGIONS = {
    "abdomen": _set("gallbladder kidney liver"),
    "chest": _set("lung"),
    "neck": _set("thyroid"),
    "pelvis": _set("hip"),
}
_IMAGING = _set("mri ct xray ultrasound")
# With no site or subject, each could be any of many tests.
BROAD = _IMAGING | _set("biopsy culture antibody serology examination blood")
AT_THE_BEDSIDE = _set("examination vital bp hr rr spo2 temperature reflex")


@lru_cache(maxsize=4096)
def words_of(name: str) -> Words:
    given = [singular(word) for word in re.findall(r"[^\W_]+", unaccented(name).casefold())]
    found: list[str] = []
    while given:
        lengths = range(min(_LONGEST, len(given)), 0, -1)
        length = next((n for n in lengths if tuple(given[:n]) in _PHRASES), 1)
        found += _PHRASES.get(tuple(given[:length]), given[:1])
        del given[:length]
    return frozenset(found) - _IDLE


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("xes"):
        return word[:-2]
    is_plural = len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "is", "us"))
    return word[:-1] if is_plural and word not in ("feces", "faeces") else word


def panels_with(words: Words) -> Words:
    return frozenset(name for name, members in _PANELS.items() if members & words)


def in_view(order: Words) -> Words:
    """Its sites. An image of the abdomen is one of the liver too."""
    regions = {name for name, organs in _REGIONS.items() if order & organs and order & _IMAGING}
    return order & SITES | regions
