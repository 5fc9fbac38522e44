"""Daily bars from Tushare Pro: the only network call in the app.

The token travels in the request's body. It goes nowhere else, and into no message.
"""

import json
import os
import re
import threading
import time
import unicodedata
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from engine.core.errors import InputError
from engine.core.i18n import N_, _
from engine.core.progress import Progress, unwatched
from engine.core.table import Column, Table

ADDRESS = "https://api.tushare.pro"
PAGE_ROWS = 6000
TIMEOUT = 30.0  # seconds for one page
MAX_BYTES = 20_000_000  # a full page is under one megabyte
KEYRING_ENTRY = ("Descent Lab", "Tushare Pro token")

_BROKEN = N_("Tushare's reply was cut short or could not be read. Try again.")
_TOO_OFTEN = N_("Tushare's rate limit was reached. Wait a minute and try again. It says: {reason}")
_TIMED_OUT = N_("Tushare did not answer in time. Check the network and try again.")

Bar = dict[str, Any]


def stored_token() -> str:
    """From TUSHARE_TOKEN, or else the system keyring; empty if there is none."""
    return os.environ.get("TUSHARE_TOKEN", "").strip() or _remembered()


def _remembered() -> str:
    import keyring

    with suppress(Exception):  # each system's keyring fails in ways of its own
        return keyring.get_password(*KEYRING_ENTRY) or ""
    return ""


def remember_token(token: str) -> None:
    import keyring

    with suppress(Exception):
        keyring.set_password(*KEYRING_ENTRY, token.strip())
    if _remembered() != token.strip():
        message = _(
            "The token was not remembered, because the system keyring is missing or locked. "
            "You can set TUSHARE_TOKEN instead."
        )
        raise InputError(message, "token")


def forget_token() -> None:
    import keyring

    with suppress(Exception):
        keyring.delete_password(*KEYRING_ENTRY)
    if _remembered():
        raise InputError(_("The system keyring would not forget the token."), "token")


def full_code(ticker: str) -> str:
    """600848, sh600848 and 600848.ss are all 600848.SH."""
    text = unicodedata.normalize("NFKC", ticker).strip().upper()
    match = re.fullmatch(r"(?:(SH|SZ|BJ)\.?)?([0-9]{6})(?:\.(SH|SS|SZ|BJ))?", text)
    if not match:  # what was typed is not repeated, in case it is the token
        raise InputError(_("A ticker is six digits, such as 600848 or 000001.SZ."), "ticker")
    prefix, digits, suffix = match.groups()
    usual = "BJ" if digits.startswith(("4", "8", "92")) else "SH" if digits >= "5" else "SZ"
    return f"{digits}.{suffix or prefix or usual}".replace("SS", "SH")


def download_daily(
    ticker: str, start: date, end: date, token: str, progress: Progress = unwatched
) -> Table:
    """The bars from `start` to `end`, oldest first."""
    code, token = full_code(ticker), token.strip()
    if not token:
        raise InputError(_("Enter your Tushare Pro token, or set TUSHARE_TOKEN."), "token")
    if start > end:
        raise InputError(_("The first day is after the last."), "start")
    bars: dict[date, Bar] = {}
    until = end
    while until >= start:
        days = {"start_date": f"{start:%Y%m%d}", "end_date": f"{until:%Y%m%d}"}
        request = {"api_name": "daily", "token": token, "params": {"ts_code": code, **days}}
        done = (end - until).days / ((end - start).days + 1)
        page, has_more = _read(_await_reply(request | {"fields": ""}, progress, done), token)
        if page and min(page) > until:  # it ignored the dates, and would repeat for ever
            raise InputError(_(_BROKEN))
        bars |= page
        if not page or not has_more:
            break
        until = min(page) - timedelta(1)
    if not bars:
        message = _("Tushare has no bars for {code} from {start} to {end}. Check ticker and dates.")
        raise InputError(message.format(code=code, start=start, end=end), "ticker")
    return _table(code, bars)


def _await_reply(request: dict[str, Any], progress: Progress, done: float) -> bytes:
    """A socket cannot be interrupted, so it gets a thread that Cancel can walk away from."""
    reply: Future[bytes] = Future()
    address, deadline = ADDRESS, time.monotonic() + TIMEOUT

    def fetch() -> None:
        try:
            reply.set_result(_post(address, json.dumps(request).encode()))
        except Exception as error:
            reply.set_exception(error)

    progress(done)
    threading.Thread(target=fetch, name="tushare", daemon=True).start()
    while not wait([reply], 0.05).done:
        progress(done)
        if time.monotonic() > deadline:
            raise InputError(_(_TIMED_OUT))
    return reply.result()


def _post(address: str, body: bytes) -> bytes:
    import ssl
    from http.client import HTTPException
    from urllib import request

    # With no handler for redirects, the token is never sent on to another address.
    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler(), request.HTTPSHandler(), request.HTTPHandler()):
        opener.add_handler(handler)
    post = request.Request(address, body, {"Content-Type": "application/json"})
    try:
        with opener.open(post, timeout=TIMEOUT) as response:
            status = response.status
            content: bytes = response.read(MAX_BYTES) if status == 200 else b""
    except (HTTPException, ConnectionResetError):
        raise InputError(_(_BROKEN)) from None
    except OSError as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            message = _(_TIMED_OUT)
        elif isinstance(cause, ssl.SSLError):
            message = _("No secure connection to Tushare could be made, so nothing was sent.")
        else:
            message = _("Tushare could not be reached. Check the network and try again.")
        raise InputError(message) from None
    if status == 429:
        raise InputError(_(_TOO_OFTEN).format(reason="HTTP 429"))
    if status != 200:
        message = _("Tushare answered with HTTP status {status}. Try again later.")
        raise InputError(message.format(status=status))
    return content


def _read(content: bytes, token: str) -> tuple[dict[date, Bar], bool]:
    """A page's bars by day, and whether earlier ones may remain."""
    try:
        reply = json.loads(content)
        if reply["code"] != 0:
            raise _refusal(str(reply.get("msg") or reply["code"]).replace(token, "***")[:300])
        data = reply.get("data") or {"items": []}
        bars = [dict(zip(data["fields"], item, strict=True)) for item in data["items"]]
        page = {datetime.strptime(str(bar.pop("trade_date")), "%Y%m%d").date(): bar for bar in bars}
        for bar in bars:
            bar.pop("ts_code", None)
            bar |= {name: np.nan if value is None else float(value) for name, value in bar.items()}
        return page, len(bars) >= PAGE_ROWS or data.get("has_more") is True
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError(_(_BROKEN)) from None


def _refusal(reason: str) -> InputError:
    """Tushare documents few codes, so its own words are always shown."""
    if re.search("每分钟|每小时|每天|最多访问|频率|频次|rate limit", reason, re.IGNORECASE):
        return InputError(_(_TOO_OFTEN).format(reason=reason))
    if "token" in reason.lower():
        message = _("Tushare did not accept the token. It says: {reason}")
        return InputError(message.format(reason=reason), "token")
    return InputError(_("Tushare refused the request. It says: {reason}").format(reason=reason))


def _table(code: str, bars: dict[date, Bar]) -> Table:
    days = sorted(bars)
    columns = [
        Column("ts_code", "text", np.full(len(days), code, object), is_label=True),
        Column("trade_date", "date", np.array(days, "datetime64[s]")),
    ]
    for name in bars[days[-1]]:
        values = np.array([bars[day].get(name, np.nan) for day in days])
        columns.append(Column(str(name), "number", values))
    return Table(code, tuple(columns), np.arange(len(days)) + 2)
