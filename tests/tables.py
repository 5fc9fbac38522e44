"""Tables for tests and benchmarks."""

import numpy as np

from engine.core.table import Column, Table


def table_of(**columns):
    def typed(name, values):
        if isinstance(values[0], str):
            return Column(name, "text", np.array(values, object))
        return Column(name, "number", np.asarray(values, float))

    made = tuple(typed(name, values) for name, values in columns.items())
    return Table("test", made, np.arange(len(made[0].values)) + 2)


def random_table(rows, features, seed=0):
    """Columns x1, x2, … of unlike scales, and a y that depends on them all."""
    random = np.random.default_rng(seed)
    columns = {f"x{i}": random.normal(i, 1 + i % 4, rows) for i in range(1, features + 1)}
    y = sum(random.uniform(0.5, 2) * values for values in columns.values())
    return table_of(**columns, y=y + 3 + random.normal(size=rows))
