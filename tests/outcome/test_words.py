"""Properties of `output: words` and `contains`."""

from hypothesis import given
from hypothesis import strategies as st

from grader.outcome.compare import same_text
from grader.outcome.rules import Rules
from grader.outcome.words import keys

WORDS, CONTAINS = Rules(output="words"), Rules(output="contains")
word = st.sampled_from(["vol", "leeg", "één", "🙂"]) | st.integers(-99, 99)
answers = st.lists(word, min_size=1, max_size=6)
gaps = st.sampled_from([" ", "  ", "\n", ": ", "! ", "; ", " (", ") "])


@st.composite
def typed(draw, words):
    return "".join(draw(st.sampled_from([str(each), str(each).upper()])) + draw(gaps) for each in words)


@given(answers, st.data())
def test_layout_never_matters(answer, data):
    one, other = data.draw(typed(answer)), data.draw(typed(answer))
    assert same_text(one, other, WORDS) and same_text(one, f"Welkom!\n{other}\nTot ziens", CONTAINS)


@given(answers, answers, st.data())
def test_other_words_are_never_the_same(answer, other, data):
    assert same_text(data.draw(typed(answer)), data.draw(typed(other)), WORDS) == (answer == other)


@given(st.lists(word, min_size=2, max_size=30, unique=True), st.data())
def test_every_answer_at_once_is_never_right(all_answers, data):
    rules = CONTAINS._replace(answers=tuple(keys([each]) for each in all_answers))
    everything = "Misschien " + data.draw(typed(all_answers))
    assert not any(same_text(str(each), everything, rules) for each in all_answers)
