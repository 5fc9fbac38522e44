import numpy as np
import pytest

from engine.core.table import Column, Table
from engine.formula.model import parse_model
from engine.models.curve.fit import fit_curve


@pytest.fixture
def table_of():
    def build(**columns):
        made = tuple(Column(name, "number", np.array(v, float)) for name, v in columns.items())
        return Table("test", made, np.arange(len(made[0].values)) + 2)

    return build


@pytest.fixture
def fitted(table_of):
    def fit(text, x, y, **options):
        return fit_curve(parse_model(text, ["x", "y"]), table_of(x=x, y=y), **options)

    return fit
