"""Everything that computes. Nothing here imports Qt.

A tab's inputs and table make one of the `problems`, out of a `formula`, or of `data` and one of the
`models`. `optimize` races methods on it. `reports` sets out the result, which `export` writes and
`cli` prints, and `project` saves the inputs. All of them stand on `core`.
"""

VERSION = "1.0.0"
