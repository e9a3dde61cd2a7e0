"""Environments for the tools that faultatlas is measured against."""

import subprocess
import sys

from uv import find_uv_bin


def install_peer(folder, *installs):
    """Each of `installs` is the arguments of one `pip install`. Returns the environment's Python."""
    uv, python = find_uv_bin(), folder / "bin" / "python"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    for arguments in installs:
        subprocess.run([uv, "pip", "install", "-q", "--python", python, *arguments], check=True)
    return python
