"""What the user works on, and the file that keeps it."""

from typing import Final

SUFFIX = ".dlab"
FORMAT: Final = "descent-lab"
VERSION = 2
INDEX = "project.json"
