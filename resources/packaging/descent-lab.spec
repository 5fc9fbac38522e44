"""What goes into the executable. build.py has PyInstaller run this."""

import re
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from engine import VERSION
from engine.core.i18n import LANGUAGES
from engine.problems.registry import TITLES
from resources import FOLDER
from resources.packaging.build import ICON, LICENCES, NAME, RECIPE, ROOT
from resources.packaging.notices import gather_licences

# Libraries import these only if asked to, or only to test themselves.
UNUSED_MODULES = """
    babel hypothesis jinja2 matplotlib mypy openpyxl psutil pygments pytest rich setuptools
    statsmodels sympy tkinter readline sqlite3 scipy.stats pydantic.mypy pydantic.v1
    PIL.AvifImagePlugin PIL.ImageCms PIL.ImageQt PIL.ImageTk PIL.WebPImagePlugin PIL._imagingft
    PySide6.QtNetwork
""".split()  # noqa: SIM905
LEFT_OUT = re.compile(
    # Every Linux desktop has these, and its fonts and drivers need its own versions.
    r"^lib(fontconfig|freetype|X11|X11-xcb|stdc\+\+|gcc_s)\.so"
    rf"|/translations/(?!qtbase_({'|'.join(LANGUAGES)})\.qm)"
    r"|opengl32sw\.dll|^pyqtgraph/icons/peegee/"
)

BY_TAB = ("engine.problems", "engine.reports", "gui.tabs")  # each imports its modules by key

analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    hookspath=[str(RECIPE / "hooks")],
    excludes=UNUSED_MODULES,
    module_collection_mode={"engine.optimize.methods": "pyz+py"},  # exported scripts quote them
    hiddenimports=[
        *(f"{package}.{key}" for package in BY_TAB for key in TITLES),
        *collect_submodules("chardet"),  # compiled, so that its imports cannot be read
    ],
    datas=[
        *collect_data_files("chardet"),
        *collect_data_files(FOLDER.name, excludes=[RECIPE.name, "**/*.po", "**/*.pot"]),
    ],
)
files = [
    (name, source, kind)
    for name, source, kind in analysis.binaries + analysis.datas
    if not LEFT_OUT.search(Path(name).as_posix())
]
scripts = analysis.scripts
if sys.platform == "linux":  # Qt finds its own plugins, and this hook would load it for commands
    scripts = [entry for entry in scripts if entry[0] != "pyi_rth_pyside6"]
gather_licences([Path(source) for _, source, _ in analysis.pure + files], LICENCES)

modules = PYZ(analysis.pure)


def program(name: str, console: bool) -> EXE:
    icon = None if sys.platform == "linux" else str(ICON)
    return EXE(modules, scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# Windows fixes in the program itself whether it has a console, so it gets one of each kind.
programs = [program(NAME, console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("Descent Lab", console=False))
folder = COLLECT(*programs, files, name=NAME)
if sys.platform == "darwin":
    BUNDLE(folder, name="Descent Lab.app", icon=str(ICON), version=VERSION)
