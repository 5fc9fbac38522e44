import subprocess
import sys
import tempfile

from engine.core.scratch import clear_leftovers

EXPORT = """
import sys
from engine.export.workbook import write_workbook
from engine.core.sheet import Sheet

def wait(fraction):
    print(flush=True)
    sys.stdin.read()

write_workbook(sys.argv[1], [Sheet("", ["a"], [[1, 2]])], wait)
"""


def test_what_a_killed_export_leaves_is_cleared_at_the_next_start(tmp_path, monkeypatch, command):
    for name in ("temp", "work"):
        (tmp_path / name).mkdir()
    (target := tmp_path / "work" / "a.xlsx").write_text("the old one")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", EXPORT, target], **pipes) as export:
        export.stdout.readline()
        in_use = set(tmp_path.glob("*/*"))
        clear_leftovers()
        assert set(tmp_path.glob("*/*")) == in_use
        assert len(list(target.parent.iterdir())) == 2
        export.kill()
    command("sqrt", 2)
    assert (list(tmp_path.glob("*/*")), target.read_text()) == ([target], "the old one")
