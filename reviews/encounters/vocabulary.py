"""The words of orders and of a chart's headings, reduced so that two names of one test are equal.

It is English. In another language an order must use the chart's own words, or a model matches it.
Of Spanish and Portuguese it knows only the words that name no test.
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
    "calcium": "ca",
    "chloride": "cl",
    "bicarbonate": "hco3",
    # Their last letter or number is no word of its own.
    "ca125": "ca 125, cancer antigen 125",
    "ca199": "ca 19 9, ca19 9",
    "ca153": "ca 15 3, ca15 3",
    "hav": "hepatitis a",
    "retinol": "vitamin a",
    "vitamink": "vitamin k",
    "proteins": "protein s",
    "proteinc": "protein c",
    "urea": "bun, urea nitrogen",
    "creatinine": "cr",
    "glucose": "glu, sugar",
    "alp": "alkaline phosphatase, alk phos",
    "ast": "aspartate aminotransferase, aspartate transaminase",
    "alt": "alanine aminotransferase, alanine transaminase",
    "bmp": "basic metabolic, metabolic panel, chemistry, biochemistry, u e, urea and electrolyte",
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
    "pcr": "naat, nucleic acid amplification, polymerase chain reaction",
    "hcg": "beta hcg, b hcg, β hcg, pregnancy test, human chorionic gonadotropin",
    "abg": "arterial blood gas",
    "parasite": "ova and parasite, o p",
    "cdiff": "c diff, c difficile, clostridium difficile, clostridioides difficile",
    "sti": "std, sexually transmitted infection",
    "ecg": "ekg, electrocardiogram, electrocardiography, 12 lead ecg, 12 lead ekg",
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
    "fundoscopy": "funduscopy, fundoscopic, funduscopic, ophthalmoscopy, fundus, retinal",
    "hearing": "audiometry, audiogram",
    "ctg": "cardiotocography, fetal heart rate, fetal heart tone, fetal heart, fetal monitoring",
    "pvr": "post void residual, postvoid residual, postvoid residual urine",
    "biopsy": "histopathology, histology",
    "urine": "urinalysis, urinary, ua, dipstick",
    "stool": "fecal, faecal, feces, faeces",
    "csf": "cerebrospinal fluid, lumbar puncture, spinal tap",
    "synovial": "synovial fluid, arthrocentesis, joint aspiration, joint aspirate, joint fluid",
    **{
        f"{joint} synovial": f"{joint} aspiration"
        for joint in ("ankle", "elbow", "hip", "knee", "shoulder", "wrist")
    },
    "bloodculture": "blood culture",
    "blood": "serum, plasma",
    "bp": "blood pressure",
    "hr": "heart rate, pulse",
    "rr": "respiratory rate",
    "spo2": "oxygen saturation, pulse oximetry",
    "vital": "vital sign",
    "examination": "exam, examine, physical, inspection, palpation, auscultation, inspect, "
    "palpate, auscultate, listen, examen fisico, exame fisico, exploracion fisica",
    "sensory": "sensation",
    "rom": "range of motion",
    "reflex": "deep tendon reflex, tendon reflex, dtr",
    "strength": "muscle strength, muscle power",
    "finger": "ring finger, index finger, middle finger, little finger",
    "pelvis ultrasound": "obstetric ultrasound, transvaginal ultrasound",
    "cva": "costovertebral angle, renal angle",
    "coordination": "cerebellar",
    "mental status": "mmse, mini mental state, mental state",
    "abdomen": "abdominal, belly, ruq, upper quadrant, lower quadrant",
    "arm": "upper extremity, upper limb",
    "leg": "lower extremity, lower limb",
    "genital": "genitalia",
    "lymph node": "lymphadenopathy",
    "musculoskeletal": "msk",
    "brain": "head, cerebral",
    "chest": "thorax, thoracic",
    "eye": "ophthalmic, ophthalmologic, ophthalmological, ophthalmology, ocular",
    "heart": "cardiac, cardiovascular",
    "heart lung": "cardiopulmonary, cardiorespiratory",
    "lung": "pulmonary, respiratory",
    "neuro": "neurologic, neurological",
    "pelvis": "pelvic",
    "pelvis examination": "bimanual",
    "skin": "dermatologic, dermatological",
    "spine": "spinal, back",
    "lumbar spine": "lumbosacral, lower back, low back",
    "thoracic spine": "thoracic spine",
    "kidney": "renal",
    "liver": "hepatic",
    "rectum": "rectal, rectovaginal",
    "rectum examination": "dre, digital rectal",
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
    "gadolinium enhanced transthoracic focused spot x2 "
    "view all any every everything other available relevant routine full complete basic "
    "lab laboratory work workup up bloodwork investigation diagnostic imaging radiology"
)
# The same in Spanish and Portuguese, as `singular` leaves them. They are idle only where an order
# has nothing else, since the rest of it must find the chart's own words.
_GENERAL = _set(
    "todo toda tudo cualquier qualquer otro otra outro outra prueba teste examen examene exame "
    "analisis analise analitica estudio estudo resultado hallazgo achado laboratorio laboratorial "
    "laboratoriais imagen imagene imagem sangre sangue rutina rotina completo completa basico "
    "basica disponible disponivel disponiveis posible possivel possiveis complementario "
    "complementaria complementar complementare"
)
_PARTICLES = _set(
    "el la lo los las un una o os as um uma de del do da dos das y e por favor "
    "pedir pido peco solicitar solicito hacer fazer realizar quiero quero"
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
USUALLY_OF_BLOOD = _set("rbc protein osmolality ph neutrophil").union(_PANELS, *_PANELS.values())
# How a test is done. An entry that does not say so is still that test.
MANNERS = _set(
    "excisional incisional core needle punch microscopy differential diff sensitivity lateral pa "
    "ap upright supine iv transabdominal fasting random plain bilateral clinical suction single "
    "fiber fibre video sleep deprived dilated fingerstick capillary binding passive active "
    "lesion mass ulcer edge pcr hydrodistension"
)
SIDES = _set("left right")
_SEROLOGY = _set("antibody serology elisa igm igg")
# An entry that names one of these is not the test that names another.
RIVALS = (
    SIDES,
    _set("cervical thoracic lumbar"),
    _set("fasting random"),
    _set("pcr culture toxin antigen") | _SEROLOGY,
)
SITES = _set(
    "abdomen ankle arm bladder bone brain breast chest ear elbow eye finger foot gallbladder hand "
    "heart hip joint kidney knee leg liver lumbar lung lymph neck neuro node pelvis rectum "
    "shoulder skin spine thyroid wrist"
)
_REGIONS = {
    "abdomen": _set("gallbladder kidney liver"),
    "chest": _set("lung"),
    "neck": _set("thyroid"),
    "pelvis": _set("hip bladder"),
    "hand": _set("finger"),
}
_LIMBS = {"leg": _set("hip knee ankle foot"), "arm": _set("shoulder elbow wrist hand finger")}
_EXAMINED_WITH = _REGIONS | _LIMBS | {"lung": _set("chest"), "pelvis": _set("bladder")}
_EXAMINED_WITH["musculoskeletal"] = _set("joint spine").union(_LIMBS, *_LIMBS.values())
_IMAGING = _set("mri ct xray ultrasound")
# Each makes an image another test, and not the same one with a detail added.
_OTHER_IMAGES = _set(
    "angiogram angiography venogram venography enterography colonography urogram myelogram "
    "arthrogram pet spect doppler duplex perfusion spectroscopy functional guided endoscopic "
    "biopsy aspiration stress elastography artery vein coronary sinus orbit pituitary"
)
# With no site or subject, each could be any of many tests.
BROAD = _IMAGING | _set("biopsy culture antibody serology examination blood")
AT_THE_BEDSIDE = _set("examination vital bp hr rr spo2 temperature reflex")
# "Ultrasound examination" is a test, and has its price.
NEVER_AT_THE_BEDSIDE = (BROAD - {EXAMINATION}).union(
    SPECIMENS, _set("marrow smear ecg eeg emg echocardiogram mammogram endoscopic tsh")
)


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


def without_generalities(order: Words) -> Words:
    """Nothing is left of "todas las pruebas", as of "all tests". "LA" alone may be a test."""
    rest = order - _GENERAL - _PARTICLES
    return rest if order & _GENERAL and rest <= {EXAMINATION, BLOOD} else order


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("xes"):
        return word[:-2]
    is_plural = len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "is", "us"))
    return word[:-1] if is_plural and word not in ("feces", "faeces", "phos") else word


def implied_by(words: Words) -> Words:
    """The panels that hold such a test, and other names of its method."""
    panels = frozenset(name for name, members in _PANELS.items() if members & words)
    return panels | _set("antibody serology" if words & _SEROLOGY else "")


def of_one_panel(words: Words) -> bool:
    return any(words <= members for members in _PANELS.values())


def examined_with(sites: Words) -> Words:
    return frozenset(name for name, parts in _EXAMINED_WITH.items() if parts & sites)


def plain_image(order: Words) -> Words:
    """Without its details: "MRI brain with FLAIR" is the MRI of the brain. Else empty."""
    is_one = len(order & _IMAGING) == 1 and order & SITES and not order & _OTHER_IMAGES
    return order & (_IMAGING | SITES | SIDES) if is_one else frozenset()


def in_view(order: Words) -> Words:
    """Its sites. An image of the abdomen is one of the liver too."""
    regions = {name for name, organs in _REGIONS.items() if order & organs and order & _IMAGING}
    return order & SITES | regions
