"""The dialogs: a table's `preview`, a `download`, the `help`, and the report of a `crash`."""
