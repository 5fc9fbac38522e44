"""The window around the tabs.

`app` opens the `window`, with its `menus` and `task_tray`. Each `problem_tab` holds a `data_panel`,
a `transport`, a `verdict_bar` and a `note_card` beside the views that its layout names.
"""
