"""A Python answer runs apart from its judge."""

import pytest

from jazzlab.course.judges import python
from jazzlab.course.judging import judge
from jazzlab.display.judgement import judgement_view

GUESS = """
starter = ""
context = "LIMIT = 100"
[[judge]]
kind = "script"
code = '''
def judge(answer):
    asked = []

    def is_below(n):
        asked.append(n)
        assert len(asked) <= 7, "too many questions"
        return 61 < n

    assert answer.guess(is_below) == 61, "that is not the number"
    return f"found with {len(asked)} questions"
'''
"""


def test_a_script_can_lend_the_answer_an_oracle(written):
    answer = "import bisect\ndef guess(ask): return bisect.bisect(range(LIMIT), False, key=ask) - 1"
    judgement = judge(written("python", GUESS), answer)
    assert judgement.passed and "found with 7 questions" in str(judgement)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("def guess(ask): return next(n for n in range(99) if ask(n)) - 1", "too many questions"),
        ("def guess(ask):\n    return 1 / 0", "line 2: ZeroDivisionError"),
        ("def guess(ask:", "SyntaxError"),
        ("x = 1", "must define `guess`"),
        ("raise SystemExit(0)", "ended its Python process"),
        (
            "from fractions import Fraction\ndef guess(ask): return Fraction(61)",
            "only numbers",
        ),
    ],
)
def test_a_fault_is_reported_and_never_raised(written, answer, reason):
    judgement = judge(written("python", GUESS), answer)
    assert judgement.status == "not yet" and reason in str(judgement)


def test_an_endless_loop_is_stopped(written, monkeypatch):
    exercise = written("python", GUESS)
    monkeypatch.setattr(python, "SECONDS", 1)
    assert "stopped after 1 seconds" in str(judge(exercise, "import time\nwhile True: time.sleep(1)"))


def test_what_it_prints_is_shown_as_text(written):
    html = judgement_view(judge(written("python", GUESS), "print('<b>solved</b>')")).html
    assert "&lt;b&gt;solved" in html and "&lt;T&gt;" in html
