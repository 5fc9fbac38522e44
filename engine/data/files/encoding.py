"""A text file as pieces of UTF-8, each a whole number of rows."""

import codecs
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from engine.core.errors import InputError
from engine.core.i18n import _

# Windows' own supersets, since that is where such files are written.
_CODECS = {
    "big5": "cp950",
    "shift-jis": "cp932",
    "windows-1252": "cp1252",
    "gbk": "gb18030",
    "gb2312": "gb18030",
}
_NAMES = {
    "cp950": "big5",
    "big5hkscs": "big5",
    "cp932": "shift-jis",
    "cp1252": "windows-1252",
    "utf-8-sig": "utf-8",
}
_CANDIDATES = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5",
    "cp932",
    "cp1252",
]
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,20}(?:(?:[\x81-\xfe]\d){2}|[\x80-\xff][@-~]*)+")
_WIDE_NUMBER = re.compile(rb"(?:\xa3[\xac-\xb9]){2,}")  # full-width digits, as GBK has them
# Big5 has a character for the two bytes of "°C" or "µM", so a space is put between them.
_UNIT_SIGN = re.compile(rb"(?<![\x80-\xff])[\xb0\xb5](?=[A-Za-z][ -~\n])")
_LONGEST_LINE = 1 << 23
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 31)])


class Decoder:
    """The encoding is settled by the first piece that is not ASCII, however late that comes."""

    def __init__(self, encoding: str | None):
        self.name = encoding
        self._errors = "replace" if encoding else "strict"
        self._decoder: codecs.IncrementalDecoder | None = None
        if encoding:
            self._start(encoding)

    def _start(self, name: str) -> None:
        codec = _CODECS.get(name.lower(), name)
        try:
            "".encode(codec)
        except (LookupError, ValueError):
            raise InputError(
                _("There is no encoding “{name}”.").format(name=name), "encoding"
            ) from None
        self.name = name
        self._decoder = codecs.getincrementaldecoder(codec)(self._errors)
        self._is_utf8 = codecs.lookup(codec).name == "utf-8"
        self._keeps_ascii = "a\n".encode(codec).endswith(b"a\n")

    def utf8(self, data: bytes) -> bytes:
        """Empty data marks the end of the file."""
        if not self._decoder:
            if _is_ascii(data) and b"\0" not in data[:100]:
                return data
            self._start(_detect(data))
        assert self._decoder
        if self._is_utf8:  # checked by `text`, or by pandas, which has no use for a second copy
            return data
        if self._keeps_ascii and _is_ascii(data) and not self._decoder.getstate()[0]:
            return data
        try:
            return self._decoder.decode(data, final=not data).encode(errors="replace")
        except UnicodeError:
            raise self._error(data, is_cut_off=not data) from None

    def text(self, piece: bytes) -> str:
        """A piece that has been through `utf8`."""
        try:
            return piece.decode(errors=self._errors)
        except UnicodeDecodeError as error:
            raise self._error(piece, error.reason == "unexpected end of data") from None

    def _error(self, data: bytes, is_cut_off: bool) -> InputError:
        if is_binary(data):
            return binary_error()
        if is_cut_off:
            return InputError(_("The file is cut off in the middle of a character."), "encoding")
        message = _("The file is not all {name} text. Choose its encoding to read it anyway.")
        return InputError(message.format(name=self.name), "encoding")


def _detect(data: bytes) -> str:
    import chardet

    # A short header tells encodings apart only if digits and repeats do not outvote it.
    lines = b"\n".join(line for line in data.splitlines() if not line.isascii())
    words = _FOREIGN_WORD.findall(_WIDE_NUMBER.sub(b" ", lines[:200_000]))
    is_wide = data.count(0, 0, 1000) > min(len(data), 1000) // 10 or data[:2] in _UTF16_MARKS
    # Without a line end, a last foreign letter passes for UTF-8 that was cut off.
    sample = (b" ".join(dict.fromkeys(words)) or lines) + b"\n"
    sample = data if is_wide else _UNIT_SIGN.sub(rb"\g<0> ", sample)
    found = chardet.detect(
        sample, include_encodings=_CANDIDATES, compat_names=False, max_bytes=20_000
    )
    if not found["encoding"]:
        raise binary_error()
    return _NAMES.get(found["encoding"], found["encoding"])


def binary_error() -> InputError:
    return InputError(_("The file is binary: it is neither text nor an xlsx, xls or ods workbook."))


def too_long_error() -> InputError:
    return InputError(_("The file has a line that is too long to be a row of a table."))


def is_binary(text: bytes) -> bool:
    start = text[:4096]
    return len(start) - len(start.translate(None, _CONTROLS)) > max(len(start) // 50, 2)


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _is_ascii(data: bytes) -> bool:
    """Like `count_of`, for the speed of numpy."""
    return bool(np.frombuffer(data, np.uint8).max(initial=0) < 0x80)


def count_of(byte: bytes, data: bytes) -> int:
    """Several times quicker than `bytes.count`, and without the GIL."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte)))


def pieces(file: BinaryIO, decoder: Decoder, sizes: Iterator[int]) -> Iterator[bytes]:
    """Line ends are as the file has them. Only the last piece may lack one."""
    rest = b""
    while data := _read_to_line_end(file, next(sizes)):
        text = rest + decoder.utf8(data)
        end = _end_of_rows(text)
        text, rest = text[:end], text[end:]
        if len(rest) > _LONGEST_LINE:
            raise too_long_error()
        if text:
            yield text
    if rest := rest + decoder.utf8(b""):
        yield rest


def _read_to_line_end(file: BinaryIO, size: int) -> bytes:
    """Looks ahead for the end, so that a piece is not copied to be joined or trimmed."""
    start = file.tell()
    file.seek(start + size)
    size += len(file.readline(1 << 16))
    file.seek(start)
    return file.read(size)


def _end_of_rows(text: bytes) -> int:
    """After the last line end that is not inside a quoted cell."""

    def line_end(before: int) -> int:
        # A final CR may be part of a CRLF, or of the CRCRLF that Python's csv writes on Windows.
        after_lf = text.rfind(b"\n", 0, before) + 1
        return text.rfind(b"\r", after_lf, max(before - 2, 0)) + 1 or after_lf

    last = end = line_end(len(text))
    quotes = count_of(b'"', text[:end]) if b'"' in text else 0
    while quotes % 2 and end and last - end < 1 << 16:
        start = line_end(end - 1)
        quotes -= text.count(b'"', start, end)
        end = start
    return last if quotes % 2 else end  # a lone mark, as in 5" nails
