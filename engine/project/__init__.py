"""What the user works on, and the file that keeps it.

`model` is a project in memory, and `file` saves and opens it. `version_1` fills in what files of
that version leave unsaid. `lessons` are ready-made pages.
"""

from typing import Final

SUFFIX = ".dlab"
FORMAT: Final = "descent-lab"
VERSION = 2
INDEX = "project.json"
