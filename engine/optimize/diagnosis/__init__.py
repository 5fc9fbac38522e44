"""When a run ends, and how.

`stopping` watches the steps as they come. `outcome` then names the ending, by asking `local_checks`
and `stationary_kinds` about the place where it stopped.
"""
