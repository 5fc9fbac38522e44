"""When a run ends, and how.

`stopping` watches the steps as they come. `outcome` then names the ending, by asking `local_checks`
about the place where it stopped. That draws on `stationary_kinds`, `valleys` and `creases`.
"""
