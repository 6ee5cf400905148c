import pytest

from cases.material.chart import Chart
from reviews.encounters.naming import names_diagnosis, without_diagnosis
from reviews.encounters.orders import key_of, look_up, menu
from tests.reviews.encounters.clinic import CHART, OPENING, entries


@pytest.mark.parametrize(
    ("order", "text"),
    [
        ("Lipase", "40 U/L"),
        ("please check a serum lipase level", "40 U/L"),
        ("Hb", "13.1 g/dL"),
        ("CBC", "- WBC: 14.2 × 10^9/L\n- Haemoglobin: 13.1 g/dL"),
        ("Complete blood count (CBC)", "- WBC: 14.2 × 10^9/L\n- Haemoglobin: 13.1 g/dL"),
        ("LFTs", "52 U/L"),
        ("urine glucose", "Negative"),
        ("Abdominal US", "TEST-CANARY. Wall of 6 mm, with stones."),
        ("ultrasound of abdomen and pelvis", "TEST-CANARY. Wall of 6 mm, with stones."),
        ("liver ultrasound", "TEST-CANARY. Wall of 6 mm, with stones."),
        ("excisional lymph node biopsy", "Reactive."),
        ("vitals", "- Temperature: 38.4 °C\n- Heart rate: 104"),
        ("pulse", "104"),
        ("abdomen", "EXAM-CANARY. Murphy's sign is positive."),
        ("Examine the abdomen", "EXAM-CANARY. Murphy's sign is positive."),
    ],
)
def test_an_order_gets_the_charts_own_text(order, text):
    result = look_up(order, CHART, OPENING)
    assert (result.status, result.text) == ("observed", text)


@pytest.mark.parametrize(
    "order",
    [
        *("all tests", "Everything available", "labs", "blood work", "Blood tests", "Imaging"),
        *("full physical examination", "ultrasound", "biopsy", "findings", "CBC and lipase", "?"),
        *("todo", "Todas las pruebas", "análisis de sangre", "Exámenes de laboratorio", "tudo"),
        *("todos os exames disponíveis", "exame físico completo", "Pedir estudios de imagen"),
    ],
)
def test_a_vague_order_gets_nothing(order):
    result = look_up(order, CHART, OPENING)
    assert (result.status, result.text) == ("vague", "")


@pytest.mark.parametrize(
    "order",
    [
        *("glucose", "blood glucose", "urine lipase", "liver biopsy", "Thyroid ultrasound"),
        *("right axillary lymph node biopsy", "CT abdomen", "skin examination", "blood culture"),
    ],
)
def test_no_order_gets_another_tests_result(order):
    assert look_up(order, CHART, OPENING) is None


def test_a_general_word_in_spanish_finds_a_test_only_with_the_rest_of_its_name():
    chart = Chart("", (), entries("Prueba de embarazo = Negativa", "LA = Positivo"))
    orders = "prueba de embarazo", "LA", "pruebas"
    assert [look_up(order, chart, "").text for order in orders] == ["Negativa", "Positivo", ""]


LOOSE = Chart(
    "",
    entries(
        *("Vital signs/Pulse = 110", "Obstetric/Fetal heart rate = 80", "Lungs = Clear"),
        *("Lower extremity/Palpation = Tender", "Special tests = Straight leg raise hurts"),
        "Pelvic examination = Normal",
    ),
    entries(
        *("Blood/Urea = 9", "Blood/Creatinine = 140", "Blood/Electrolytes = In range"),
        *("Blood/Protein = 70", "Hepatitis B = Immune", "Glucose/Random = 11", "CA-125 = 20"),
        *("MRI lumbar spine = A disc", "Radiographs = No fracture", "ELISA for HIV = Negative"),
        *("Skin biopsy = Naevus", "Abdominal ultrasound = Stones"),
        *("Urinalysis/Nitrites = Present", "Urine culture = E. coli"),
    ),
)


@pytest.mark.parametrize(
    ("order", "text"),
    {
        **{"heart rate": "110", "CTG": "80", "chest auscultation": "Clear", "hip exam": "Tender"},
        **{"straight leg raise": "Straight leg raise hurts", "sodium": "In range", "CA125": "20"},
        **{"BUN and creatinine": "- Urea: 9\n- Creatinine: 140", "HIV antibody": "Negative"},
        **{"MRI of lower back with and without gadolinium": "A disc", "RUQ ultrasound": "Stones"},
        **{"plain x-ray of left knee": "No fracture", "punch biopsy of skin lesion": "Naevus"},
        **{"ultrasound examination of the abdomen": "Stones", "excisional biopsy": ""},
        **{"lumbar MRI with STIR sequences": "A disc", "Doppler ultrasound of abdomen": None},
        **{"urinalysis": "Present", "urine culture": "E. coli"},
        **dict.fromkeys(("MRI thoracic spine", "right knee x-ray", "fasting glucose", "HIV PCR")),
        **dict.fromkeys(("protein S", "hepatitis A", "stool ova and parasites", "muscle biopsy")),
    }.items(),
)
def test_orders_as_clinicians_word_them(order, text):
    result = look_up(order, LOOSE, "Pain in the left knee.")
    assert (result and result.text) == text


def test_a_story_keeps_its_accents_where_the_diagnosis_is_withheld():
    told = without_diagnosis("Hace 2 años, Ménière; ménière también.", "Meniere")
    withheld = "[a condition whose name is withheld]"
    assert told == f"Hace 2 años, {withheld}; {withheld} también."


def test_two_names_of_one_test_are_one_order():
    assert key_of("EKG") == key_of("12-lead ECG") == key_of("an electrocardiogram")
    assert key_of("serum TSH") == key_of("Thyroid-stimulating hormone") != key_of("urine TSH")
    assert key_of("blood cultures") != key_of("culture")


def test_a_model_cannot_match_an_order_to_a_whole_heading():
    assert {"Blood tests", "Imaging", "Biopsy"}.isdisjoint(menu(CHART))
    assert menu(CHART)["Blood tests, Lipase"].text == "40 U/L"


@pytest.mark.parametrize(
    ("reference", "said", "names"),
    [
        ("Myasthenia gravis", "My aunt thinks it is myasthenia Gravis.", True),
        ("Hirschsprung’s disease", "They said Hirschsprung.", True),
        ("Ménière disease", "Is it Meniere's?", True),
        ("Acute cholecystitis", "It is cholecystitis again", True),
        ("Hemorrhoids", "I once had a hemorrhoid.", True),
        ("Acute lymphoblastic leukaemia (ALL)", "They wrote ALL on the form.", True),
        ("Acute lymphoblastic leukaemia (ALL)", "It hurts all day.", False),
        ("Lung cancer", "My lungs feel fine, and nobody has had cancer.", False),
        ("Heart disease", "My heart races.", False),
        ("72", "I am 72.", False),
        ("", "Anything.", False),
    ],
)
def test_naming_the_diagnosis(reference, said, names):
    assert names_diagnosis(said, reference) == names
    assert (without_diagnosis(said, reference) != said) == names
    assert not names_diagnosis(without_diagnosis(said, reference), reference)
