"""On a failure, run `python -m resources.translations` before and after translating."""

import gettext
from string import Formatter

import pytest

from engine.cli.commands import run
from resources import FOLDER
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
        entry = catalogue.get(message.id, message.context)
        assert entry and last(entry.string) and not entry.fuzzy, message.id
        assert placeholders(last(entry.string)) == placeholders(last(message.id)), message.id
        if message.pluralizable:
            shown = compiled.ngettext(*message.id, 2)
        else:
            shown = compiled.gettext("\x04".join(filter(None, [message.context, message.id])))
        assert shown == last(entry.string), message.id


def test_the_command_line_follows_the_system_or_its_option(capsys, monkeypatch):
    assert run(["sqrt", "2", "--language", "zh_CN"]) == 0
    assert "梯度下降" in capsys.readouterr().out
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    assert run(["sqrt", "-2"]) == 2
    assert "平方根" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        run(["sqrt"])
    assert "缺少" in capsys.readouterr().err


def test_the_names_of_terms_in_json_are_the_same_in_any_language(command):
    result = command("forecast", FOLDER / "samples" / "oil.csv", "--language", "zh_CN")
    assert result["least_squares"]["terms"] == ["Intercept", "lag 1", "lag 2"]
    assert "收敛" in result["runs"][0]["message"]
