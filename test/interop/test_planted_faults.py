"""The audit's promise, on the demo's speech: 95% of planted faults found, and 2% of untouched clips named."""

import re

from conftest import DEMO
from faults import KINDS
from planted import evaluate, load_corpus


def test_planted_faults_are_found_and_untouched_clips_left_alone():
    already_faulty = re.findall(r"^\| \d+ \| `([\w-]+)\.", (DEMO / "README.md").read_text(), re.MULTILINE)
    score = evaluate(load_corpus(DEMO, leave_out=already_faulty), each=3)
    report = "\n".join([*sorted(score.mistakes), score.table()])
    assert len(score.planted) == len(KINDS) + 1, report
    assert all(score.found[kind] > 0 for kind in score.planted), report
    assert score.recall >= 0.95, report
    assert score.alarm_share <= 0.02, report
