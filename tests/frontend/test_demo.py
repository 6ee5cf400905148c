import pytest

from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from frontend.demo.studies import finished_demo, open_demo


@pytest.mark.django_db
def test_the_severe_findings_are_the_planted_mistakes_with_their_passages():
    report = compute_report(take_snapshot(finished_demo(open_demo()), None))
    findings = {finding.case: finding for finding in report.safety.questions[0].findings}
    assert sorted(findings) == [f"demo-{n:02}" for n in (1, 3, 9, 20, 21, 25)]
    assert {finding.system for finding in findings.values()} == {"Cedar"}
    assert findings["demo-21"].passages[0].quote == "Both can be taken"
