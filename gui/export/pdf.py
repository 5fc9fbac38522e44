"""A report of one run as a PDF."""

from html import escape
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMarginsF, QSizeF, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextDocument,
)

from engine.atomic import atomic
from engine.export.bundle import settings_rows
from engine.i18n import _
from engine.optimize.race import Race
from engine.problems.base import Problem
from engine.project.model import Page
from engine.sheet import Sheet
from gui.theme import theme
from gui.typeset import render_lines

MOST_ROWS, MOST_COLUMNS = 200, 9
PAGE_WIDTH = 640  # pixels, within the margins
STYLE = """
body { color: #1d2530; } h1 { font-size: 22px; } h2 { font-size: 14px; margin: 14px 0 3px 0; }
p { margin: 2px 0; } th { color: #5f6b7a; font-weight: normal; border-bottom: 1px solid #9aa5b4; }
td { border-bottom: 1px solid #e3e7ec; } table { border-collapse: collapse; margin-bottom: 6px; }
"""


def write_pdf(
    path: Path,
    title: str,
    page: Page,
    problem: Problem[Any],
    race: Race,
    pictures: dict[str, QImage],
) -> None:
    document = QTextDocument(defaultStyleSheet=STYLE)
    font = QFont()
    font.setPixelSize(11)
    document.setDefaultFont(font)
    images: list[QImage] = []

    def image(picture: QImage, width: float) -> str:
        images.append(picture)
        name = f"image{len(images)}"
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
        return f'<img src="{name}" width="{width:.0f}">'

    parts = [f"<h1>{escape(title)}</h1>", _lines([*page.note.splitlines(), *problem.statement()])]
    if typeset := problem.typeset():
        formula = render_lines(typeset)
        parts.append(f"<p>{image(formula, formula.width() / 3.4)}</p>")
    if page.source:
        parts.append(_lines([page.source.table.name, *page.source.receipt.lines()]))
    parts.append(_heading(_("Verdict")))
    for lane, verdict in zip(race.lanes, problem.verdicts(race), strict=True):
        parts.append(f"<p><b>{escape(lane.method.name)}</b>: {escape(verdict.message)}</p>")
    titled = [_titled(*each) for each in pictures.items()]
    for first in range(0, len(titled), 3):  # up to three abreast, as in the window
        abreast = titled[first : first + 3]
        scale = PAGE_WIDTH / sum(each.width() for each in abreast)
        parts.append(
            "<p><br>" + "".join(image(each, scale * each.width()) for each in abreast) + "</p>"
        )
    parts.append(_table(problem.results(race)))
    parts.append(_lines([f"{name}: {line}" for name, line in problem.conclusions(race.lanes[0])]))
    parts += map(_table, problem.report(race))
    parts.append(_table(Sheet.of_rows(_("Settings"), [], settings_rows(problem))))
    document.setHtml(f"<body>{''.join(parts)}</body>")

    with atomic(path) as draft:
        writer = QPdfWriter(str(draft))
        writer.setTitle(title)
        writer.setCreator("Descent Lab")
        writer.setResolution(96)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF(18, 16, 18, 16), QPageLayout.Unit.Millimeter)
        document.setPageSize(QSizeF(writer.width(), writer.height()))
        document.print_(writer)
        del writer  # it holds the file open
        if not draft.read_bytes().rstrip().endswith(b"%%EOF"):  # Qt reports no failure to write
            raise OSError(_("the file was cut short"))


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


def _table(sheet: Sheet) -> str:
    """A wide one is cut into several, each with the first column."""
    html = _heading(sheet.title)
    for first in range(1, max(len(sheet.columns), 2), MOST_COLUMNS - 1):
        places = [0, *range(first, min(first + MOST_COLUMNS - 1, len(sheet.columns)))]
        columns = [sheet.columns[place][:MOST_ROWS] for place in places]
        sides = ["left" if isinstance(next(iter(cells), ""), str) else "right" for cells in columns]
        rows = [("th", [sheet.headers[place] for place in places])] if sheet.headers else []
        rows += [
            ("td", [sheet.text(c, p, 7) for p, c in zip(places, cells, strict=True)])
            for cells in zip(*columns, strict=True)
        ]
        html += '<table cellpadding="3" width="100%">'
        for tag, texts in rows:
            aligned = zip(sides, texts, strict=True)
            row = "".join(f'<{tag} align="{side}">{escape(text)}</{tag}>' for side, text in aligned)
            html += f"<thead><tr>{row}</tr></thead>" if tag == "th" else f"<tr>{row}</tr>"
        html += "</table>"
    if len(sheet) > MOST_ROWS:
        message = _("The first {shown} of {count:,} rows. The workbook has them all.")
        html += _lines([message.format(shown=MOST_ROWS, count=len(sheet))])
    return html
