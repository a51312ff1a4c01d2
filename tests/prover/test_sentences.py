import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jazzlab.prover.errors import EasyCryptError
from jazzlab.prover.sentences import between_sentences, split
from jazzlab.source import Source


def texts(code):
    return [sentence.span.text for sentence in split(Source.of(code))]


@pytest.mark.parametrize(
    "sentence",
    [
        "call M.f.",
        "op a = x.[i].",
        "op a = p.`1.",
        "op a = 1.5.",
        "op a = 1.",
        "op a = [0.. 3].",
        "+ by smt().",
        "op a (* one. (* two. *) three. *) = 1.",
        'prover ["a. \\" b. (*"].',
        "op a = foldr (*) 1 [].",
        "op a = foldr (**) 1 [].",
        "op a = 1 (***) + 2.",
        "qed.(* a comment is not a blank *)qed.",
    ],
)
def test_only_the_last_full_stop_ends_the_sentence(sentence):
    assert texts(f"(* x. *) {sentence} {sentence}\n{sentence}") == [sentence] * 3


@pytest.mark.parametrize(
    ("code", "message", "at"),
    [
        ("qed. lemma l : true", "not finished", "true"),
        ("qed. (* (* *)", "comment is never closed", "(*"),
        ('prover ["Z3].', "string is never closed", '"'),
        ("(* é *) ∀ x.", "illegal character", "∀"),
        ("op x : 'A.", "illegal character", "'"),
    ],
)
def test_what_would_hang_or_confuse_easycrypt_is_an_error(code, message, at):
    with pytest.raises(EasyCryptError, match=message) as caught:
        texts(code)
    assert caught.value.span.text == at


def test_comments_and_spacing_do_not_change_the_canonical_text():
    one, other, different = split(Source.of("op f x=(+) x. op (* ü *) f\n x = ( + ) x. op fx = (+) x."))
    assert one.canonical == other.canonical != different.canonical


def test_positions_survive_other_spacing():
    one, other = split(Source.of("apply (* é *) foo bar.   apply\n\nfoo   bar."))
    start = one.span.text.encode().index(b"foo")
    assert other.between(*one.positions(start, start + 3)).text == "foo"


@given(st.text(alphabet='a1.*() "\n\\`é', max_size=25))
def test_splitting_is_stable(code):
    try:
        sentences = texts(code)
    except EasyCryptError:
        return
    assert between_sentences(code)
    assert texts("\n".join(sentences)) == sentences


PIECES = [
    *("op", "x", "M", "=", "1", "1.5", "0x", "'a", "&1", "%r", "+", "*", "(", ")", "[", "]", "{", "}", "|")
]
PIECES += [
    *(".", "..", ".[", ".`", "`|", "`{", "(*", "*)", "(*&", "(*^", '"', "\\", ". ", " ", "\n", "é", "~", "@")
]


@pytest.mark.needs("easycrypt")
def test_easycrypt_answers_each_sentence_exactly_once(cells):
    """Too few prompts would hang this test, and too many would give `print` another sentence's answer."""
    chance, sent = random.Random(4), 0
    cells.accept("op marker = true.")
    for _ in range(4000):
        code = "".join(chance.choices(PIECES, k=chance.randint(1, 8))) + "."
        failure = cells.run(code, "junk").failure
        if failure and failure.sentence:
            sent += 1
            process = cells.session.live.driver
            assert "op marker" in process.send("print marker.").output, code
    assert sent > 1000
