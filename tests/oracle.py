"""Whether a point is at a local minimum, judged in 60 digits with none of the product's code."""

import random
import re
from functools import cache

import mpmath as mp
import sympy

AT, AWAY = 1e-8, 1e-3  # relative distances; between them, either verdict is fair
PROBE = mp.mpf("1e-7")


@cache
def _compiled(formula):
    expression = sympy.sympify(formula, rational=True)
    names = sorted(sympy.symbols(list(_names(formula))), key=lambda s: (len(s.name), s.name))
    slopes = [expression.diff(name) for name in names]
    bends = [[slope.diff(name) for name in names] for slope in slopes]
    return [sympy.lambdify(names, each, "mpmath", cse=True) for each in (expression, slopes, bends)]


def _names(formula):
    return {*re.findall(r"\b(?:[xyz]|x\d+)\b", formula)}


def _distance(point, goal):
    """Each coordinate's is relative, unless its goal is as good as 0."""
    pairs = zip(point, goal, strict=True)
    return max(abs(a - b) / (abs(b) if abs(b) > 1e-7 else 1) for a, b in pairs)


@mp.workdps(60)
def distance_to_a_minimum(classic, point):
    """By a cautious Newton's method from the point. Infinite, once it is plainly not near one."""
    if classic.corner:
        return _distance(point, classic.corner)
    f, gradient, hessian = _compiled(classic.formula)
    here, size = mp.matrix(point), max(1, *map(abs, point))
    for _ in range(400):
        curvatures, axes = mp.eigsy(mp.matrix(hessian(*here)))
        along = axes.T * mp.matrix(gradient(*here))
        # Adding the slope keeps a step from sliding along a valley of minima.
        floor = mp.norm(along) / size / 100 + mp.mpf("1e-50")
        step = axes * mp.matrix(
            [g / (abs(c) + floor) for g, c in zip(along, curvatures, strict=True)]
        )
        while mp.norm(step) > 1e-25 and not _is_lower(f, here - step, here):
            step /= 2
        here -= step
        if mp.norm(here - mp.matrix(point)) > 10 * AWAY * size:
            return float("inf")
        if max(mp.norm(along), *map(abs, curvatures)) < 1e-200:  # a plateau, too flat to judge
            return float("inf")
        if mp.norm(step) < 1e-13 and not (lower := _lower_nearby(f, here, axes)):
            return float(_distance(point, here))
        here = lower if mp.norm(step) < 1e-13 else here
    return float("inf")


def _is_lower(f, point, here):
    value = f(*point)
    return mp.im(value) == 0 and value < f(*here) - mp.mpf("1e-55")


def _lower_nearby(f, here, axes):
    """Off a saddle or a shelf, where Newton's method would rest."""
    chance = random.Random(0)
    ways = [axes[:, i] for i in range(len(here))]
    ways += [mp.matrix([chance.gauss(0, 1) for _ in here]) for _ in range(20)]
    around = (here + sign * PROBE * way for way in ways for sign in (1, -1))
    lowest = min(around, key=lambda point: f(*point))
    return lowest if f(*lowest) < f(*here) - mp.mpf("1e-24") * PROBE**2 else None


def fault_of(classic, run):
    """What is wrong with a run's outcome, if anything."""
    if run.outcome in ("diverged", "undefined"):
        return None
    distance = distance_to_a_minimum(classic, run.point.tolist())
    if run.outcome == "converged":
        return "false converged" if distance > AWAY else None
    return "minimum denied" if distance < AT else None
