"""What the window knows and does, without its widgets.

A `document` is an open project, with a `controller` for each tab. That keeps the tab's page, its
`undo` and `view_choices`, and a `playback` of the race that the `worker` runs. Other slow work is
one of the `jobs`, which a newer request replaces, or of the `tasks`, which always finish or say why
not.
"""
