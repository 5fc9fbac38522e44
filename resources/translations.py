"""Brings the Chinese catalogue up to date with the source: `python -m resources.translations`."""

from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from resources import FOLDER

CATALOGUE = FOLDER / "locale" / "zh_CN" / "LC_MESSAGES" / "messages.po"
COMPILED = CATALOGUE.with_suffix(".mo")
KEYWORDS = DEFAULT_KEYWORDS | {"counted": DEFAULT_KEYWORDS["ngettext"]}


def marked_messages() -> Catalog:
    root, template = FOLDER.parent, Catalog()
    for path in sorted([*root.glob("engine/**/*.py"), *root.glob("gui/**/*.py")]):
        for _line, message, _comments, context in extract_from_file("python", path, KEYWORDS):
            template.add(
                message, context=context, locations=[(path.relative_to(root).as_posix(), 0)]
            )
    return template


def read_catalogue(path: Path = CATALOGUE) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, "zh_CN")


def update() -> None:
    catalogue = read_catalogue()
    catalogue.update(marked_messages(), no_fuzzy_matching=True, update_creation_date=False)
    for message in catalogue:
        message.flags.discard("python-format")  # a percent sign is never a placeholder here
    with CATALOGUE.open("wb") as file:
        write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)
    with COMPILED.open("wb") as file:
        write_mo(file, catalogue)
    missing = [message.id for message in catalogue if not (message.string and message.string[0])]
    print(*missing, f"{len(missing)} messages need a translation.", sep="\n")


if __name__ == "__main__":
    update()
