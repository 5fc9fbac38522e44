"""What a double can tell apart. Tolerances of one file's own stand at the top of that file."""

LAST_DIGIT = 1e-15  # a relative change of a few units in the last place
ARITHMETIC_NOISE = 1e-14  # the relative error that a short calculation can gather
VALUE_NOISE = 1e-12  # and that of a long one, such as a sum over many rows
TINY, HUGE = 1e-300, 1e300  # nearly the ends of the range, with room left to multiply
