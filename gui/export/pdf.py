"""A report of one run as a PDF."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from PySide6.QtCore import QMarginsF, QSizeF, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextDocument,
)

from engine.core.atomic import atomic
from engine.core.i18n import _
from engine.core.numerals import is_figure
from engine.core.progress import Progress
from engine.core.sheet import Sheet
from engine.export.bundle import settings_rows
from engine.problems.result import Result
from engine.project.model import Page
from engine.reports import reporter
from engine.reports.comparison import comparison
from engine.reports.runs import conclusions
from gui.look.theme import theme
from gui.look.typeset import render_lines

MOST_ROWS = 200
DIGITS = 7
PAGE_WIDTH = 640  # pixels, within the margins
PADDING = 3
WRAPPED = 150  # pixels that a column of words is sure of; longer texts wrap
STYLE = """
body { color: #1d2530; } h1 { font-size: 22px; } h2 { font-size: 14px; margin: 14px 0 3px 0; }
p { margin: 2px 0; } th { color: #5f6b7a; font-weight: normal; border-bottom: 1px solid #9aa5b4; }
td { border-bottom: 1px solid #e3e7ec; } table { border-collapse: collapse; margin-bottom: 6px; }
.whole { white-space: pre; }
"""


class Report:
    """Make it on the window's thread, where the theme holds still. Any thread can write it."""

    def __init__(self, title: str, page: Page, result: Result, pictures: dict[str, QImage]):
        self._title, self._page, self._result = title, page, result
        self._pictures = [_titled(*each) for each in pictures.items()]
        typeset = result.problem.typeset()
        self._formula = render_lines(typeset) if typeset else None
        self._font = QFont()
        self._font.setPixelSize(11)

    def write(self, path: Path, progress: Progress) -> None:
        document = QTextDocument(defaultStyleSheet=STYLE)
        document.setDefaultFont(self._font)
        parts = []
        for part in self._parts(document):
            parts.append(part)
            progress(0.7 - 0.7 ** len(parts))
        document.setHtml(f"<body>{''.join(parts)}</body>")

        with atomic(path) as draft:
            writer = QPdfWriter(str(draft))
            writer.setTitle(self._title)
            writer.setCreator("Descent Lab")
            writer.setResolution(96)
            writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
            writer.setPageMargins(QMarginsF(18, 16, 18, 16), QPageLayout.Unit.Millimeter)
            document.setPageSize(QSizeF(writer.width(), writer.height()))
            document.print_(writer)
            del writer  # it holds the file open
            if not draft.read_bytes().rstrip().endswith(b"%%EOF"):  # Qt reports no failure to write
                raise OSError(_("the file was cut short"))
            progress(1.0)

    def _parts(self, document: QTextDocument) -> Iterator[str]:
        page, result, problem = self._page, self._result, self._result.problem

        def image(picture: QImage, width: float) -> str:
            name = f"image{picture.cacheKey()}"
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
            return f'<img src="{name}" width="{width:.0f}">'

        yield f"<h1>{escape(self._title)}</h1>"
        yield _lines([*page.words.splitlines(), *problem.statement()])
        if self._formula:
            yield f"<p>{image(self._formula, self._formula.width() / 3.4)}</p>"
        if page.source:
            yield _lines([page.source.table.name, *page.source.receipt.lines()])
        yield _heading(_("Verdict"))
        for run, verdict in zip(result.runs, result.verdicts, strict=True):
            yield f"<p><b>{escape(run.label)}</b>: {escape(verdict.message)}</p>"
        yield _lines([line for line in [comparison(result)] if line])
        yield _lines([finding.message for finding in problem.findings()])
        for first in range(0, len(self._pictures), 3):  # up to three abreast, as in the window
            abreast = self._pictures[first : first + 3]
            scale = PAGE_WIDTH / sum(each.width() for each in abreast)
            yield f"<p><br>{''.join(image(each, scale * each.width()) for each in abreast)}</p>"
        yield self._table(reporter(problem).results(result))
        yield _lines([f"{name}: {line}" for name, line in conclusions(problem, result.runs[0])])
        yield from map(self._table, reporter(problem).tables(result))
        yield self._table(Sheet.of_rows(_("Settings"), [], settings_rows(result)))

    def _table(self, sheet: Sheet) -> str:
        """A number is never wrapped, so a table that is too wide is cut into several."""
        measure = QFontMetrics(self._font).horizontalAdvance
        columns, widths = [], []
        for place, cells in enumerate(sheet.columns):
            texts = [sheet.text(cell, place, DIGITS) for cell in cells[:MOST_ROWS]]
            header = sheet.headers[place] if sheet.headers else ""
            side = "right" if is_figure(next(filter(None, texts), "")) else "left"
            columns.append([_cell("th", side, header), *(_cell("td", side, t) for t in texts)])
            needs = [measure(t) if is_figure(t) else min(measure(t), WRAPPED) for t in texts]
            needs += [min(measure(word), WRAPPED) for word in header.split()]
            widths.append(max(needs, default=0) + 4 * PADDING)
        html = _heading(sheet.title)
        for places in _strips(widths):
            head, *body = ("".join(row) for row in zip(*(columns[p] for p in places), strict=True))
            html += f'<table cellpadding="{PADDING}" width="100%">'
            html += f"<thead><tr>{head}</tr></thead>" * bool(sheet.headers)
            html += "".join(f"<tr>{row}</tr>" for row in body) + "</table>"
        if len(sheet) > MOST_ROWS:
            message = _("The first {shown} of {count:,} rows. The workbook has them all.")
            html += _lines([message.format(shown=MOST_ROWS, count=len(sheet))])
        return html


def _strips(widths: list[int]) -> Iterator[list[int]]:
    """Runs of columns that fit across the page, each with the first column."""
    places = [0]
    for place in range(1, len(widths)):
        if len(places) > 1 and sum(widths[each] for each in (*places, place)) > PAGE_WIDTH:
            yield places
            places = [0]
        places.append(place)
    yield places


def _cell(tag: str, side: str, text: str) -> str:
    whole = ' class="whole"' * is_figure(text)
    return f'<{tag} align="{side}"{whole}>{escape(text)}</{tag}>'


def _titled(title: str, picture: QImage) -> QImage:
    """In one image, so that no page break comes between them."""
    line = picture.width() // 16
    titled = picture.copy(0, -line, picture.width(), picture.height() + line)
    with QPainter(titled) as painter:
        painter.fillRect(0, 0, picture.width(), line, QColor(theme().panel))
        font = QFont()
        font.setPixelSize(line * 6 // 10)
        painter.setFont(font)
        painter.setPen(QColor(theme().text))
        painter.drawText(line // 3, line * 3 // 4, title)
    return titled


def _heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def _lines(lines: list[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)
