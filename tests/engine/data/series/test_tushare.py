"""Against a server on loopback and a keyring in memory; never the real ones."""

import json
import socket
import threading
import traceback
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import keyring.core
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail, null

from engine.core.errors import InputError
from engine.core.progress import Cancelled
from engine.data.series import tushare
from engine.data.series.find import find_series
from engine.data.series.tushare import ADDRESS, download_daily, full_code

TOKEN, START, END = "s3cret-t0ken", date(2000, 1, 1), date(2020, 12, 31)
DAYS = [f"{END - timedelta(n):%Y%m%d}" for n in range(6500)]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.answer(self, request["params"])

    def send(self, body, status=200, missing=0):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(content) + missing)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def send_bars(self, params):
        days = [day for day in DAYS if params["start_date"] <= day <= params["end_date"]][:6000]
        items = [[params["ts_code"], day, None, int(day) % 7 - 3] for day in days]
        fields = ["ts_code", "trade_date", "close", "pct_chg"]
        self.send({"code": 0, "msg": "", "data": {"fields": fields, "items": items}})

    def log_message(self, *args):
        pass


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.secrets = {}

    def get_password(self, *entry):
        return self.secrets.get(entry)

    def set_password(self, service, name, password):
        self.secrets[service, name] = password

    def delete_password(self, *entry):
        del self.secrets[entry]


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer, server.over = [], Handler.send_bars, threading.Event()
        monkeypatch.setattr(tushare, "ADDRESS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(keyring.core, "_keyring_backend", MemoryKeyring())
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.delenv("TUSHARE_TOKEN", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.over.set()
        server.shutdown()


def refusal(cause, *arguments):
    with pytest.raises(InputError, match=cause) as caught:
        download_daily(*(arguments or ("600848", START, END, TOKEN)))
    assert TOKEN not in "".join(traceback.format_exception(caught.value))
    return caught.value


def test_the_real_address_is_https():
    assert ADDRESS.startswith("https://")


def test_pages_are_joined_oldest_first(server):
    series = find_series(download_daily("600848", START, END, TOKEN))
    assert list(series.values) == [int(day) % 7 - 3 for day in reversed(DAYS)]
    assert (series.ticker, series.last_date) == ("600848.SH", "2020-12-31")
    params = {"ts_code": "600848.SH", "start_date": "20000101", "end_date": "20201231"}
    first = {"api_name": "daily", "token": TOKEN, "params": params, "fields": ""}
    assert server.requests == [first, first | {"params": params | {"end_date": DAYS[6000]}}]


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("000001", "000001.SZ"),
        ("３００７５０", "300750.SZ"),
        ("830799", "830799.BJ"),
        ("920002", "920002.BJ"),
        ("900901", "900901.SH"),
        (" sh000001", "000001.SH"),
        ("600848.ss", "600848.SH"),
    ],
)
def test_tickers(typed, code):
    assert full_code(typed) == code


def test_bad_input_sends_nothing(server):
    assert refusal("six digits", TOKEN, START, END, TOKEN).field == "ticker"
    assert refusal("TUSHARE_TOKEN", "600848", START, END, " ").field == "token"
    assert refusal("after the last", "600848", END, START, TOKEN).field == "start"
    assert not server.requests


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (({"code": 40101, "msg": f"您的token不对 {TOKEN}", "data": None},), "not accept.*不对"),
        (({"code": 40203, "msg": "每分钟最多访问该接口200次", "data": None},), "rate limit.*200"),
        (({"code": 2002, "msg": "没有权限"},), "refused.*没有权限"),
        (({"code": 0, "data": {"fields": [], "items": []}},), "no bars for 600848.SH"),
        (({"code": 0, "data": None},), "no bars"),
        (({"code": 0, "data": {"fields": ["trade_date"], "items": [["x"]]}},), "not be read"),
        ((b'{"code": 0, "da', 200, 99), "cut short"),
        ((b"",), "cut short"),
        ((b"[]",), "not be read"),
        ((b"", 429), "rate limit"),
        ((b"", 302), "status 302"),
        ((b"", 307), "status 307"),
    ],
)
def test_each_bad_reply_is_explained(server, reply, cause):
    server.answer = lambda handler, params: handler.send(*reply)
    refusal(cause)
    assert len(server.requests) == 1


def test_a_server_that_ignores_the_dates_is_not_asked_for_ever(server):
    server.answer = lambda handler, params: handler.send_bars(params | {"end_date": DAYS[0]})
    refusal("not be read")


def test_no_network(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(tushare, "ADDRESS", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        refusal("could not be reached")


def test_a_silent_server_times_out(server, monkeypatch):
    server.answer = lambda handler, params: server.over.wait()
    monkeypatch.setattr(tushare, "TIMEOUT", 0.1)
    refusal("in time")


def test_cancel_does_not_wait_for_the_server(server):
    def cancel(fraction):
        if server.requests:
            raise Cancelled

    server.answer = lambda handler, params: server.over.wait()
    with pytest.raises(Cancelled):
        download_daily("600848", START, END, TOKEN, cancel)


def test_the_token_is_remembered_only_on_request(monkeypatch):
    download_daily("600848", END, END, TOKEN)
    assert tushare.stored_token() == ""
    tushare.remember_token(TOKEN)
    assert tushare.stored_token() == TOKEN
    with monkeypatch.context() as patch:
        patch.setenv("TUSHARE_TOKEN", "other")
        assert tushare.stored_token() == "other"
    tushare.forget_token()
    assert tushare.stored_token() == ""


@pytest.mark.parametrize("backend", [fail, null])
def test_a_missing_keyring_is_explained(monkeypatch, backend):
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend.Keyring())
    tushare.forget_token()
    assert tushare.stored_token() == ""
    with pytest.raises(InputError, match="not remembered"):
        tushare.remember_token(TOKEN)
