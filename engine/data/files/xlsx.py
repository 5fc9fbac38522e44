"""What the workbook reader does not tell of an xlsx sheet: its extent, and its idle formulas."""

import re
import zipfile
from pathlib import Path

from engine.data.files.stored_sheet import Place

_START_BYTES = 1 << 20
_CELL = rb'[<:]c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>'
_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[ >]")
_FORMULA = re.compile(
    _CELL + rb"\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)


def sheet_part(parts: dict[str, bytes], index: int) -> str:
    """Where the archive keeps a sheet; empty if the workbook is of another format."""
    ids = re.findall(rb'<(?:\w+:)?sheet [^>]*?:id="([^"]*)"', parts.get("xl/workbook.xml", b""))
    links = re.findall(rb"<Relationship [^>]*>", parts.get("xl/_rels/workbook.xml.rels", b""))
    link = next((link for link in links if index < len(ids) and b'"%s"' % ids[index] in link), b"")
    target = re.search(rb'worksheets/[^"/]+(?=")', link.replace(b"relationships/worksheet", b""))
    return f"xl/{target[0].decode()}" if target else ""


def extent(xml: bytes) -> int:
    """The cells in the rectangle that a sheet's values span."""
    cells = re.findall(_CELL, xml)
    if not cells:
        return 0
    width = max(map(_column_number, {letters for letters, _row in cells}))
    return width * max(int(row) for _letters, row in cells)


def uncalculated(path: Path, part: str, workbook: bytes) -> list[Place]:
    """The formulas that a program wrote and no spreadsheet has worked out since.

    Such a program stores no value; or it stores 0 for all, and asks for a calculation on opening.
    """
    stand_ins = (b"", b"0") if re.search(rb'fullCalcOnLoad="(1|true)"', workbook) else (b"",)
    with zipfile.ZipFile(path) as archive, archive.open(part) as file:
        xml = file.read(_START_BYTES)
        # The start of a large sheet shows whether the rest is worth searching.
        if not _FORMULA_TAG.search(xml) or not _idle_formulas(xml, stand_ins):
            return []
        return _idle_formulas(xml + file.read(), stand_ins)


def _idle_formulas(xml: bytes, stand_ins: tuple[bytes, ...]) -> list[Place]:
    # Text has a type of its own, and may rightly be empty.
    formulas = [found for found in _FORMULA.finditer(xml) if b't="str"' not in found[0]]
    if any(found[3] and found[3] not in stand_ins for found in formulas):
        formulas = [found for found in formulas if not found[3]]
    return [(int(found[2]) - 1, _column_number(found[1]) - 1) for found in formulas]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
