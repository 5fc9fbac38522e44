import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QPalette

from engine.formula.parser import parse
from gui.look.typeset import Typeset, render_lines

LONG_SUM = "+".join(f"{i}x^{i}" for i in range(2, 20))


def lines_of(text):
    formula = parse(text)
    return [formula.typeset(), *formula.typeset_gradient()]


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)


@pytest.fixture
def shown(qtbot):
    def show(text):
        widget = Typeset()
        qtbot.addWidget(widget)
        widget.setFixedWidth(270)
        widget.show_lines(lines_of(text))
        return widget

    return show


def test_it_describes_itself_in_plain_text(shown):
    assert shown("x^2+x-1").accessibleDescription() == "f(x) = x^2 + x − 1\nf′(x) = 2x + 1"


def test_fractions_stack_and_long_sums_wrap_up_to_a_limit(shown):
    texts = ["x+1", "1/(x+1)", LONG_SUM, "".join(f"sin(x{i})" for i in range(100))]
    plain, stacked, wrapped, huge = (shown(text).sizeHint() for text in texts)
    assert plain.height() < stacked.height() < wrapped.height()
    assert huge.height() <= 17 * shown("x").fontInfo().pixelSize() + 1
    assert huge.width() == 0


def test_no_lines_take_no_room(shown):
    widget = shown("x")
    widget.show_lines([])
    assert widget.sizeHint().height() == 0


def test_it_paints_in_the_colour_of_its_palette(shown):
    widget, palette = shown("√x/|x|"), QPalette(QColor("black"))
    palette.setColor(QPalette.ColorRole.WindowText, QColor("red"))
    widget.setPalette(palette)
    widget.resize(270, widget.sizeHint().height())
    assert (pixels(widget.grab().toImage()) == (255, 0, 0, 255)).all(axis=2).sum() > 20


@pytest.mark.parametrize("text", ["x^x^x", "∛(1/x)", f"√({LONG_SUM})/(1+x)", f"x^({LONG_SUM})"])
def test_an_image_holds_all_of_its_ink(qapp, text):
    ink = pixels(render_lines(lines_of(text), em=20, width=400))[:, :, 3]
    assert ink.any()
    assert ink.shape[1] <= 401
    assert not np.concatenate([ink[0], ink[-1], ink[:, -1]]).any()
