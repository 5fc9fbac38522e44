"""One gettext catalogue for the engine and the window."""

import gettext
import locale
import os
from collections.abc import Iterable

from resources import FOLDER

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}

_language = "en"
_catalogue = gettext.NullTranslations()


def set_language(code: str) -> None:
    global _language, _catalogue
    _language = code
    _catalogue = gettext.translation("messages", FOLDER / "locale", [code], fallback=True)


def system_language() -> str:
    """The language that the environment asks for, if there is a catalogue for it."""
    asked = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, asked), None) or locale.getlocale()[0] or ""
    return "zh_CN" if name.lower().startswith(("zh", "chinese")) else "en"


def language() -> str:
    return _language


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def counted(singular: str, plural: str, count: int, **fields: object) -> str:
    """The form of a message that suits `count`, with that and any other fields filled in."""
    return ngettext(singular, plural, count).format(count=count, **fields)


def pgettext(context: str, message: str) -> str:
    """For a word that means different things in different places."""
    return _catalogue.pgettext(context, message)


def in_a_row(sentences: Iterable[str]) -> str:
    """Chinese puts no space between sentences."""
    return (" " if _language == "en" else "").join(sentences)


def N_(message: str) -> str:
    """Marks text for the catalogue; `_` translates it later, where it is shown."""
    return message
