"""Problems built and run to their end, for tests."""

from types import SimpleNamespace

from engine.formula.parser import parse
from engine.problems.registry import problem_type


def build(key, table=None, **settings):
    kind = problem_type(key)
    return kind(kind.settings_type.checked(settings), table)


def minimising(formula, **settings):
    key = "one_variable" if len(parse(formula).variables) == 1 else "many_variables"
    return build(key, formula=formula, **settings)


def finish(problem):
    """The first method's run."""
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
