#!/usr/bin/env bash
# Gets whatever is missing, then:
#   ./setup.sh [ARGUMENT...]        opens the app, or runs one of its commands
#   ./setup.sh test [ARGUMENT...]   runs the tests
#   ./setup.sh build [ARGUMENT...]  builds the executable into dist/
#   ./setup.sh exec PROGRAM...      runs a development tool, such as ruff or mypy
#   ./setup.sh need PACKAGE...      installs further Debian packages
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# Installs those of these Debian packages that are missing. Other systems are left as they are.
need() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package; do
        # Some libraries have had "t64" added to their names since Debian 13.
        [[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$package" "${package}t64" 2>/dev/null) == *ii* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with apt-get: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    if ! { "${as_root[@]}" apt-get update -qq && "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"; } >&2; then
        echo "That failed. Install them as root, then run this again: ${missing[*]}" >&2
        exit 1
    fi
}

packages=(
    libglib2.0-0 libgl1 libegl1 libfontconfig1 libdbus-1-3 libxkbcommon0 libxkbcommon-x11-0
    libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 fontconfig ca-certificates
)
[[ $(fc-list :lang=zh-cn 2>/dev/null) ]] || packages+=(fonts-noto-cjk)
need "${packages[@]}"

PATH=$root/build/uv/bin:$PATH
if ! uv --version &>/dev/null; then
    python3 -m pip --version &>/dev/null || need python3-pip
    echo "Installing uv from PyPI into $root/build/uv" >&2
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --upgrade --target "$root/build/uv" uv >&2
    hash -r
fi

run=(uv run --locked --project "$root")
case ${1-} in
test) cd "$root" && exec "${run[@]}" pytest -n 2 "${@:2}" ;;
need) need "${@:2}" ;;
exec) exec "${run[@]}" "${@:2}" ;;
build)
    need binutils
    # Debian keeps its Python's shared library, which the executable embeds, in a package apart.
    python=$("${run[@]}" python -c 'import os, sys; print(os.path.realpath(sys.executable))')
    [[ $python != /usr/bin/* ]] || need "lib${python##*/}"
    cd "$root" && exec "${run[@]}" python -m resources.packaging.build "${@:2}"
    ;;
*) exec "${run[@]}" --no-dev descent-lab "$@" ;;
esac
