"""Problems built and run to their end, for tests."""

import math
import re
from types import SimpleNamespace

import numpy as np

from engine.formula.parser import parse
from engine.optimize import history
from engine.problems.registry import problem_type

# At a constant rate these hover, or are held back by weight decay, except on the kindest ground.
NEVER_SETTLE = ("rmsprop", "adadelta", "adamw")


def build(key, table=None, **settings):
    kind = problem_type(key)
    return kind(kind.settings_type.checked(settings), table)


def minimising(formula, **settings):
    key = "one_variable" if len(parse(formula).variables) == 1 else "many_variables"
    return build(key, formula=formula, **settings)


def finish(problem):
    """The first run."""
    race = problem.race().run()
    result = problem.result(race)
    lane, verdict = race.lanes[0], result.verdicts[0]
    return SimpleNamespace(
        problem=problem,
        race=race,
        result=result,
        lane=lane,
        trace=lane.history.trace,
        verdict=verdict,
        outcome=verdict.outcome,
        message=verdict.message,
        point=problem.point(lane).tolist(),
        value=problem.value(lane),
        steps=lane.history.trace.last_step,
    )


def minimize(formula, **settings):
    return finish(minimising(formula, **settings))


def with_fix(result):
    """Runs again as the verdict's button would."""
    problem = result.problem
    return finish(
        problem.revised(problem.settings.changed(**result.verdict.fix.changes), problem.table)
    )


def untimed(trace):
    """All that is recorded of each step, but for the clock."""
    return np.delete(trace.rows, history.SECONDS, axis=1)


def by_hand(text):
    """Works out a line of a worked step, as a student with a calculator would."""
    text = text.replace("−", "-").replace("×", "*")
    text = re.sub(
        "[⁰¹²³⁴-⁹]+",
        lambda m: "**" + m[0].translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")),
        text,
    )
    return eval(re.sub(r"√([\d.]+)", r"√(\1)", text).replace("√", "sqrt"), {"sqrt": math.sqrt})
