import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.errors import InputError
from engine.formula.boxes import plain_text
from engine.formula.model import parse_model, quote

COLUMNS = ["x", "y", "t", "time", "店铺的面积", "Price ($)", "2020", "min"]


@pytest.mark.parametrize(
    ("text", "parameters", "inputs"),
    [
        ("y = ax+b", "a b", ("x",)),
        ("y = Vmax*x/(Km+x)", "Km Vmax", ("x",)),
        ("y(t) = A exp(-kt)", "A k", ("t",)),
        ("y = b10 + b2*time + x0*x", "b2 b10 x0", ("x", "time")),
        ("y = a店铺的面积 + 截距", "a 截距", ("店铺的面积",)),
        ("y = a*Price ($)^b + c*`2020`", "a b c", ("Price ($)", "2020")),
        ("y = a*min + min(x, b)", "a b", ("x", "min")),
        ("y = b1*(1-exp[-b2*x])  +  e", "b1 b2", ("x",)),
        ("y = ax^4+bx^3+cx^2+dx+e", "a b c d e", ("x",)),
    ],
)
def test_columns_are_data_and_other_names_are_parameters(text, parameters, inputs):
    model = parse_model(text, COLUMNS)
    assert (model.parameters, model.inputs) == (tuple(parameters.split()), inputs)


def test_a_final_e_is_the_error_term_and_not_a_number():
    assert parse_model("y = a*x + e", COLUMNS).predict([2], [np.array([3.0])]) == 6


def test_the_left_side_may_be_an_expression():
    model = parse_model("log(y) = a + b/x", COLUMNS)
    assert (model.target_columns, model.target_name) == (("y",), "ln(y)")
    assert model.target([np.array([np.e])]) == 1
    assert plain_text(model.typeset()) == "ln(y) = a + b/x"


@given(
    st.text(min_size=1, max_size=6) | st.sampled_from(["e", "pi", "exp", "x_1", "x²", "Ｘ", "1"])
)
def test_any_column_can_be_inserted(name):
    model = parse_model(f"target = slope*{quote(name)} + offset", ["target", name])
    assert (model.parameters, model.inputs) == (("offset", "slope"), (name,))


@pytest.mark.parametrize(
    ("text", "marked", "says"),
    [
        ("y = 2x", "y = 2x", "no parameter"),
        ("y = a*u + b", "y = a*u + b", "uses no column"),
        ("y = a*tiem + b*x", "tiem", "Did you mean “time”"),
        ("y = a*X + b", "X", "Did you mean “x”"),
        ("y = a*店铺面积", "店铺面积", "Did you mean “店铺的面积”"),
        ("yy = a*x", "yy", "no column “yy”"),
        ("y = a*`nope`", "`nope`", "no column “nope”"),
        ("y = a*y + x", "y", "column to predict"),
        ("a*x + b", "a*x + b", "Start with the column"),
        ("y =", "=", "missing"),
    ],
)
def test_a_mistake_is_named_and_marked(text, marked, says):
    with pytest.raises(InputError) as caught:
        parse_model(text, COLUMNS)
    assert says in str(caught.value)
    assert text[slice(*caught.value.span)] == marked


def test_a_function_that_is_no_column_predicts_the_last_free_numeric_one():
    model = parse_model("f(x)=mx+c", ["w", "y", "x", "note"], numeric=["w", "y", "x"])
    assert (model.target_name, model.inputs, model.parameters) == ("y", ("x",), ("c", "m"))
    assert parse_model("g(x) = a*x", ["x", "y"]).target_name == "y"


@pytest.mark.parametrize("text", ["Y(x) = a*x", "g(y) = a*x", "f(x) = a*x + b*y + c*z"])
def test_but_not_when_that_would_be_a_guess(text):
    with pytest.raises(InputError, match="no column"):
        parse_model(text, ["x", "y", "z"])
