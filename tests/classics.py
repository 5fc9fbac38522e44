"""Published test problems, as formulas that both the app and SymPy can read.

The sums of squares are those of Moré, Garbow and Hillstrom, "Testing unconstrained optimization
software" (1981), from their standard starts. Watson's, and Osborne's second, are too long to type.
"""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Classic:
    formula: str
    start: tuple
    lowest: float | None = None  # the published value, which checks the copying
    corner: tuple | None = None  # the only local minimum, of a function that is not smooth


def squares(terms, start, lowest=None):
    return Classic("+".join(f"({term})**2" for term in terms), tuple(start), lowest)


def numbers(text):
    return enumerate(text.split(), 1)


def x(i, count=math.inf):
    return f"x{i}" if 1 <= i <= count else "0"


def total(terms):
    return f"({'+'.join(terms)})"


def rosenbrock(count):
    pairs = [(x(i), x(i + 1)) for i in range(1, count, 2)]
    terms = [term for a, b in pairs for term in (f"10*({b}-{a}**2)", f"1-{a}")]
    return squares(terms, [-1.2, 1] * len(pairs), 0)


def powell(count):
    terms = []
    for a, b, c, d in (map(x, range(i, i + 4)) for i in range(1, count, 4)):
        terms += [f"{a}+10*{b}", f"sqrt(5)*({c}-{d})", f"({b}-2*{c})**2", f"sqrt(10)*({a}-{d})**2"]
    return squares(terms, [3, -1, 0, 1] * (count // 4), 0)


def chebyquad():
    polynomials = ["{u}", "2*{u}**2-1", "4*{u}**3-3*{u}", "8*{u}**4-8*{u}**2+1"]
    integrals = ["0", "-1/3", "0", "-1/15"]
    means = [total(p.format(u=f"(2*x{j}-1)") for j in range(1, 5)) + "/4" for p in polynomials]
    return squares(map("{}-({})".format, means, integrals), [0.2, 0.4, 0.6, 0.8], 0)


def integral_equation(n=3):
    def cube(j):
        return f"(x{j}+{j}/{n + 1}+1)**3"

    def term(i):
        weights = (min(i, j) * (n + 1 - max(i, j)) for j in range(1, n + 1))
        inner = total(f"{weight}*{cube(j)}" for j, weight in enumerate(weights, 1))
        return f"x{i}+{inner}/{2 * (n + 1) ** 3}"

    return squares(map(term, range(1, n + 1)), on_a_grid(n), 0)


def on_a_grid(n):
    return [i / (n + 1) * (i / (n + 1) - 1) for i in range(1, n + 1)]


BARD = "0.14 0.18 0.22 0.25 0.29 0.32 0.35 0.39 0.37 0.58 0.73 0.96 1.34 2.10 4.39"
GAUSSIAN = (
    "0.0009 0.0044 0.0175 0.0540 0.1295 0.2420 0.3521 0.3989 0.3521 0.2420 0.1295 0.0540 0.0175 "
    "0.0044 0.0009"
)
MEYER = "34780 28610 23650 19630 16370 13720 11540 9744 8261 7030 6005 5147 4427 3820 3307 2872"
KOWALIK = "0.1957 0.1947 0.1735 0.16 0.0844 0.0627 0.0456 0.0342 0.0323 0.0235 0.0246"
KOWALIK_U = "4 2 1 0.5 0.25 0.167 0.125 0.1 0.0833 0.0714 0.0625"
OSBORNE = (
    "0.844 0.908 0.932 0.936 0.925 0.908 0.881 0.850 0.818 0.784 0.751 0.718 0.685 0.658 0.628 "
    "0.603 0.580 0.558 0.538 0.522 0.506 0.490 0.478 0.467 0.457 0.448 0.438 0.431 0.424 0.420 "
    "0.414 0.411 0.406"
)
FOUR, FIVE, SIX, TEN = (range(1, count + 1) for count in (4, 5, 6, 10))
WEIGHTED = total(f"{j}*(x{j}-1)" for j in SIX)
SUM_OF_FIVE = total(map(x, FIVE))

# fmt: off
LEAST_SQUARES = {
    "Rosenbrock": rosenbrock(2),
    "Freudenstein and Roth": squares(
        ["x1-13+((5-x2)*x2-2)*x2", "x1-29+((x2+1)*x2-14)*x2"], [0.5, -2], 48.9842),
    "Powell, badly scaled": squares(["10000*x1*x2-1", "exp(-x1)+exp(-x2)-1.0001"], [0, 1], 0),
    "Brown, badly scaled": squares(["x1-1000000", "x2-0.000002", "x1*x2-2"], [1, 1], 0),
    "Beale": squares(
        (f"{y}-x1*(1-x2**{i})" for i, y in numbers("1.5 2.25 2.625")), [1, 1], 0),
    "Jennrich and Sampson": squares(
        (f"{2 + 2 * i}-exp({i}*x1)-exp({i}*x2)" for i in TEN), [0.3, 0.4], 124.362),
    # Its angle, from -π/2 to 3π/2, by the half-angle formula: the app has no cases.
    "Helical valley": squares(
        ["10*(x3-10*(1/4-atan(x1/(sqrt(x1**2+x2**2)+x2))/pi))", "10*(sqrt(x1**2+x2**2)-1)", "x3"],
        [-1, 0, 0], 0),
    "Bard": squares(
        (f"{y}-x1-{i}/({16 - i}*x2+{min(i, 16 - i)}*x3)" for i, y in numbers(BARD)),
        [1, 1, 1], 8.21487e-3),
    "Gaussian": squares(
        (f"x1*exp(-x2*({(8 - i) / 2}-x3)**2/2)-{y}" for i, y in numbers(GAUSSIAN)),
        [0.4, 1, 0], 1.12793e-8),
    "Meyer": squares(
        (f"x1*exp(x2/({45 + 5 * i}+x3))-{y}" for i, y in numbers(MEYER)),
        [0.02, 4000, 250], 87.9458),
    "Gulf": squares(
        (f"exp(-(25+(50*log(100/{i}))**(2/3)-x2)**x3/x1)-{i}/100" for i in TEN),
        [5, 2.5, 0.15], 0),
    "Box": squares(
        (f"exp(-{i / 10}*x1)-exp(-{i / 10}*x2)-x3*(exp(-{i / 10})-exp(-{i}))" for i in TEN),
        [0, 10, 20], 0),
    "Powell, singular": powell(4),
    "Wood": squares(
        ["10*(x2-x1**2)", "1-x1", "sqrt(90)*(x4-x3**2)", "1-x3", "sqrt(10)*(x2+x4-2)",
         "(x2-x4)/sqrt(10)"], [-3, -1, -3, -1], 0),
    "Kowalik and Osborne": squares(
        (f"{y}-x1*({u}**2+{u}*x2)/({u}**2+{u}*x3+x4)"
         for y, u in zip(KOWALIK.split(), KOWALIK_U.split(), strict=True)),
        [0.25, 0.39, 0.415, 0.39], 3.07505e-4),
    "Brown and Dennis": squares(
        (f"(x1+{t}*x2-exp({t}))**2+(x3+x4*sin({t})-cos({t}))**2"
         for t in (i / 5 for i in range(1, 21))), [25, 5, -5, -1], 85822.2),
    "Osborne 1": squares(
        (f"{y}-x1-x2*exp(-{10 * i - 10}*x4)-x3*exp(-{10 * i - 10}*x5)"
         for i, y in numbers(OSBORNE)), [0.5, 1.5, -1, 0.01, 0.02], 5.46489e-5),
    "Biggs": squares(
        (f"x3*exp(-{t}*x1)-x4*exp(-{t}*x2)+x6*exp(-{t}*x5)-exp(-{t})+5*exp(-10*{t})-3*exp(-4*{t})"
         for t in (i / 10 for i in range(1, 14))), [1, 2, 1, 1, 1, 1]),
    "Extended Rosenbrock": rosenbrock(10),
    "Extended Powell": powell(8),
    "Penalty 1": squares(
        [*(f"sqrt(0.00001)*(x{i}-1)" for i in FOUR), total(f"x{i}**2" for i in FOUR) + "-1/4"],
        FOUR, 2.24997e-5),
    "Penalty 2": squares(
        ["x1-0.2",
         *(f"sqrt(0.00001)*(exp(x{i}/10)+exp(x{i - 1}/10)-exp({i}/10)-exp({i - 1}/10))"
           for i in FOUR[1:]),
         *(f"sqrt(0.00001)*(exp(x{i}/10)-exp(-1/10))" for i in FOUR[1:]),
         total(f"{5 - j}*x{j}**2" for j in FOUR) + "-1"], [0.5] * 4, 9.37629e-6),
    "Variably dimensioned": squares(
        [*(f"x{i}-1" for i in SIX), WEIGHTED, f"{WEIGHTED}**2"], [1 - j / 6 for j in SIX], 0),
    "Trigonometric": squares(
        (f"5-{total(f'cos(x{j})' for j in FIVE)}+{i}*(1-cos(x{i}))-sin(x{i})" for i in FIVE),
        [0.2] * 5),
    "Brown, almost linear": squares(
        [*(f"x{i}+{SUM_OF_FIVE}-6" for i in FOUR), "x1*x2*x3*x4*x5-1"], [0.5] * 5, 0),
    "Boundary value": squares(
        (f"2*x{i}-{x(i - 1)}-{x(i + 1, 5)}+(x{i}+{i}/6+1)**3/72" for i in FIVE), on_a_grid(5), 0),
    "Integral equation": integral_equation(),
    "Broyden, tridiagonal": squares(
        (f"(3-2*x{i})*x{i}-{x(i - 1)}-2*{x(i + 1, 6)}+1" for i in SIX), [-1] * 6, 0),
    "Broyden, banded": squares(
        (f"x{i}*(2+5*x{i}**2)+1-"
         + total(f"x{j}*(1+x{j})" for j in SIX if j != i and i - 5 <= j <= i + 1) for i in SIX),
        [-1] * 6, 0),
    "Linear, full rank": squares((f"{x(i, 5)}-{SUM_OF_FIVE}/5-1" for i in TEN), [1] * 5, 5),
    "Linear, rank 1": squares(
        (f"{i}*{total(f'{j}*x{j}' for j in FOUR)}-1" for i in range(1, 9)), [1] * 4, 28 / 17),
    "Linear, rank 1 with zeros": squares(
        ["-1", *(f"{i}*(0*x1+2*x2+3*x3+4*x4+0*x5)-1" for i in range(1, 9)), "-1"],
        [1] * 5, 124 / 34),
    "Chebyquad": chebyquad(),
}

SMOOTH = {
    "Sphere": Classic("x**2+y**2+z**2", (3, -2, 1), 0),
    "Booth": Classic("(x+2*y-7)**2+(2*x+y-5)**2", (-4, 6), 0),
    "Matyas": Classic("0.26*(x**2+y**2)-0.48*x*y", (7, -3), 0),
    "Himmelblau": Classic("(x**2+y-11)**2+(x+y**2-7)**2", (-1, 1), 0),
    "Three-hump camel": Classic("2*x**2-1.05*x**4+x**6/6+x*y+y**2", (2, -1)),
    "Six-hump camel": Classic("(4-2.1*x**2+x**4/3)*x**2+x*y+(4*y**2-4)*y**2", (0.5, -1), -1.031628),
    "Goldstein and Price": Classic(
        "(1+(x+y+1)**2*(19-14*x+3*x**2-14*y+6*x*y+3*y**2))"
        "*(30+(2*x-3*y)**2*(18-32*x+12*x**2+48*y-36*x*y+27*y**2))", (0.2, -1.2), 3),
    "Branin": Classic("(y-5.1*x**2/(4*pi**2)+5*x/pi-6)**2+10*(1-1/(8*pi))*cos(x)+10",
                      (1, 9), 0.397887),
    "McCormick": Classic("sin(x+y)+(x-y)**2-1.5*x+2.5*y+1", (0, -1), -1.913223),
    "Styblinski and Tang": Classic("(x**4-16*x**2+5*x+y**4-16*y**2+5*y)/2", (-1, -4), -78.33233),
    "Rastrigin": Classic("20+x**2-10*cos(2*pi*x)+y**2-10*cos(2*pi*y)", (3.3, 2.4)),
    "Griewank": Classic("1+(x**2+y**2)/4000-cos(x)*cos(y/sqrt(2))", (20, -11)),
    "Easom": Classic("-cos(x)*cos(y)*exp(-(x-pi)**2-(y-pi)**2)", (2.2, 3.8), -1),
    "Levy 13": Classic(
        "sin(3*pi*x)**2+(x-1)**2*(1+sin(3*pi*y)**2)+(y-1)**2*(1+sin(2*pi*y)**2)", (3.1, -2.2)),
    "Zakharov": Classic("x**2+y**2+z**2+(x/2+y+3*z/2)**2+(x/2+y+3*z/2)**4", (3, -2, 4), 0),
    "Dixon and Price": Classic("(x-1)**2+2*(2*y**2-x)**2+3*(2*z**2-y)**2", (2, 2, 2), 0),
    "Bohachevsky": Classic("x**2+2*y**2-0.3*cos(3*pi*x)-0.4*cos(4*pi*y)+0.7", (4, -3.3)),
    "Schaffer 2": Classic("0.5+(sin(x**2-y**2)**2-0.5)/(1+0.001*(x**2+y**2))**2", (1.2, 0.5)),
    "Trid": Classic("(x-1)**2+(y-1)**2+(z-1)**2-x*y-y*z", (0, 0, 0), -7),
    "Cube": Classic("100*(y-x**3)**2+(1-x)**2", (-1.2, 1), 0),
    "Different powers": Classic("x**2+y**4+z**6", (0.8, -0.9, 0.7), 0),
    "Product of three": Classic("(x*y*z-2)**2", (1, 0.5, 0.3), 0),
    "Hyperbola": Classic("(x*y-1)**2", (3, 1), 0),
    "Mexican hat": Classic("(x**2+y**2-1)**2", (1.5, 0.7), 0),
}

CORNERED = {
    "Absolute values": Classic("abs(x-1)+2*abs(y+2)", (3.3, 1.7), corner=(1, -2)),
    "Cone": Classic("sqrt((x-1)**2+(y-2)**2)", (5, -3), corner=(1, 2)),
    "Schwefel 2.21": Classic("max(abs(x),abs(y))", (3, -2.1), corner=(0, 0)),
    "Schwefel 2.22": Classic("abs(x)+abs(y)+abs(x*y)", (2.3, -1.4), corner=(0, 0)),
    "Lasso": Classic("(x-1)**2+(y-0.2)**2+abs(x)+abs(y)", (3, 1), corner=(0.5, 0)),
    "Bukin 6": Classic("100*sqrt(abs(y-0.01*x**2))+0.01*abs(x+10)", (-8, 1), corner=(-10, 1)),
    "Rosenbrock, creased": Classic("8*abs(x**2-y)+(1-x)**2", (-1.2, 1), corner=(1, 1)),
    "Crescent": Classic("max(x**2+(y-1)**2+y-1,-x**2-(y-1)**2+y+1)", (-1.5, 2), corner=(0, 0)),
    "Charalambous and Bandler 3": Classic(
        "max(x**4+y**2,(2-x)**2+(2-y)**2,2*exp(y-x))", (2, 2), corner=(1, 1)),
    "Demyanov and Malozemov": Classic("max(5*x+y,y-5*x,x**2+y**2+4*y)", (1, 1), corner=(0, -3)),
    "LQ": Classic("max(-x-y,x**2+y**2-x-y-1)", (-0.5, -0.4), corner=(0.5**0.5, 0.5**0.5)),
    "Mifflin 1": Classic("-x+20*max(x**2+y**2-1,0)", (0.8, 0.6), corner=(1, 0)),
}
# fmt: on

CLASSICS = LEAST_SQUARES | SMOOTH | CORNERED
