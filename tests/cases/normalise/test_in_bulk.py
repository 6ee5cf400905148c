from cases.normalise.turns import normalise_all
from cases.normalise.values import Options, Own


def test_answers_shared_among_processes_come_back_in_order():
    answers = [(f"Certainly! Take **{n} mg**.", "How much?", Own()) for n in range(2_000)]
    blinded = [result.parts[-1].markdown for result in normalise_all(answers, Options())]
    assert blinded == [f"Take {n} mg." for n in range(2_000)]
