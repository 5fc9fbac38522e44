"""On a failure, run `python -m resources.translations` before and after translating."""

import gettext
from string import Formatter

from engine.cli.commands import run
from resources.translations import COMPILED, marked_messages, read_catalogue


def last(text):
    return text if isinstance(text, str) else text[-1]


def placeholders(text):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name}


def test_every_message_is_translated_and_compiled():
    catalogue = read_catalogue()
    with COMPILED.open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for message in list(marked_messages())[1:]:
        entry = catalogue.get(message.id)
        assert entry and last(entry.string) and not entry.fuzzy, message.id
        assert placeholders(last(entry.string)) == placeholders(last(message.id)), message.id
        shown = (
            compiled.ngettext(*message.id, 2)
            if message.pluralizable
            else compiled.gettext(message.id)
        )
        assert shown == last(entry.string), message.id


def test_the_command_line_follows_the_system_or_its_option(capsys, monkeypatch):
    assert run(["sqrt", "2", "--language", "zh_CN"]) == 0
    assert "梯度下降" in capsys.readouterr().out
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    assert run(["sqrt", "-2"]) == 2
    assert "平方根" in capsys.readouterr().err
