"""Saying plainly where Stanceloop cannot run. The Makefile runs this file on any Python 3."""

import platform
import sys


def check_platform() -> None:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit(
            "Stanceloop needs Python 3.11 or later, and this is " + platform.python_version() + ". "
            "Install a newer one and name it: make run PYTHON=python3.12"
        )
    if platform.system() == "Windows":
        sys.exit(
            "Stanceloop does not run on Windows itself. Run it in WSL (start with `wsl --install`) "
            "or in Docker. The steps are in docs/deploying.md, under “Windows and Macs”."
        )
    if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        sys.exit(
            "This Python is for Intel Macs, for which PyTorch is no longer built. On an Intel Mac, "
            "run Stanceloop in Docker: see docs/deploying.md, under “Windows and Macs”. "
            "On a Mac with Apple silicon, install a Python for arm64."
        )
    macos = platform.mac_ver()[0] if platform.system() == "Darwin" else ""
    if macos and int(macos.split(".")[0]) < 14:
        sys.exit(
            "Stanceloop needs macOS 14 (Sonoma) or later, and this is " + macos + ". Update macOS, "
            "or run Stanceloop in Docker: see docs/deploying.md, under “Windows and Macs”."
        )


def check_pins() -> None:
    """Only `make` is bound to the versions in requirements.txt."""
    if sys.version_info[:2] > (3, 14):
        sys.exit(
            "Stanceloop needs Python 3.11 to 3.14, and this is " + platform.python_version() + ". "
            "Not all of its libraries are built for it yet. "
            "Install an older one and name it: make run PYTHON=python3.12"
        )


if __name__ == "__main__":
    check_platform()
    check_pins()
