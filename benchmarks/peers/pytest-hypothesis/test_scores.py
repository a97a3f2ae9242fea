import pytest
import scores
from hypothesis import given, settings
from hypothesis import strategies as st

# ys, pred, mae, mse, r2
CASES = [
    ([1, 3, 5], [2, 2, 8], 5 / 3, 11 / 3, -0.375),
    ([1, 2, 3], [1, 2, 3], 0.0, 0.0, 1.0),
    ([4], [7], 3.0, 9.0, None),
    ([2, 2, 2], [1, 2, 3], 2 / 3, 2 / 3, None),
    ([1, 2, 3], [2, 2, 2], 2 / 3, 2 / 3, 0.0),
    ([-1, -3], [1, 3], 4.0, 20.0, -19.0),
    ([0.5, 1.5, 2.5, 3.5], [1, 1, 3, 3], 0.5, 0.25, 0.8),
]
INVALID = [([], []), ([1, 2], [1]), ([1], [1, 2])]


def reference(name, ys, pred):
    sse = sum((y - p) ** 2 for y, p in zip(ys, pred))
    sst = sum((y - sum(ys) / len(ys)) ** 2 for y in ys)
    return {
        "mae": sum(abs(y - p) for y, p in zip(ys, pred)) / len(ys),
        "kwadraatscores": (sse / len(ys), (sse / len(ys)) ** 0.5),
        "r2": 1 - sse / sst if len(set(ys)) > 1 else None,
    }[name]


each_function = pytest.mark.parametrize("name", ["mae", "kwadraatscores", "r2"])
numbers = st.integers(-100, 100)


@each_function
@pytest.mark.parametrize("ys, pred, mae, mse, r2", CASES)
def test_fixed(name, ys, pred, mae, mse, r2):
    expected = {"mae": mae, "kwadraatscores": (mse, mse**0.5), "r2": r2}[name]
    assert getattr(scores, name)(ys, pred) == pytest.approx(expected)


@each_function
@pytest.mark.parametrize("ys, pred", INVALID)
def test_invalid(name, ys, pred):
    with pytest.raises(ValueError):
        getattr(scores, name)(ys, pred)


@each_function
@settings(deadline=None)
@given(st.lists(st.tuples(numbers, numbers), min_size=1))
def test_against_reference(name, pairs):
    ys, pred = map(list, zip(*pairs))
    assert getattr(scores, name)(ys, pred) == pytest.approx(reference(name, ys, pred))
