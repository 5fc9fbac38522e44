"""PyInstaller's own hook, less the plugins that would bring in GTK, QML and OpenGL for nothing."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

UNUSED = re.compile(
    r"/(egldeviceintegrations|generic|xcbglintegrations|wayland-graphics-integration-client)/"
    r"|q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|gtk3|tvirtualkeyboard|pdf|tiff|webp|tga|wbmp)\w*\."
)

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (file, to) for file, to in binaries if not UNUSED.search(Path(to, Path(file).name).as_posix())
]
