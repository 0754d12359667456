import os
import runpy
import shutil
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from annotator import __version__
from annotator.cli import main

ROOT = Path(__file__).parents[2]


def copy(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, folder / name)


@pytest.mark.parametrize(
    ("system", "machine", "advice"), [("Windows", "AMD64", "WSL"), ("Darwin", "x86_64", "Docker")]
)
def test_a_machine_that_cannot_run_it_is_told_what_to_do(monkeypatch, system, machine, advice):
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    with pytest.raises(SystemExit, match=advice):
        main()


def test_make_replaces_what_an_old_python_left(tmp_path):
    copy(tmp_path, "Makefile", "annotator/platforms.py")
    (tmp_path / "requirements.txt").write_text("")
    old = tmp_path / ".venv/bin/python"
    old.parent.mkdir(parents=True)
    pretend = (
        "import runpy, sys; sys.version_info = (3, 9); runpy.run_path(sys.argv[1], {}, '__main__')"
    )
    old.write_text(f'#!/bin/sh\nexec {sys.executable} -c "{pretend}" "$@"\n')
    old.chmod(0o755)

    def make(python):
        command = ["make", ".venv/installed", f"PYTHON={python}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "needs Python 3.11" in make(old).stderr
    assert make(sys.executable).returncode == 0
    assert old.resolve() == Path(sys.executable).resolve()


def test_each_commit_builds_with_a_version_of_its_own(tmp_path):
    copy(tmp_path, "build_version.py", "annotator/__init__.py")
    version = runpy.run_path(str(tmp_path / "build_version.py"))["build_version"]

    def after(*arguments):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *author, *arguments], cwd=tmp_path, check=True, capture_output=True)
        return version()

    assert version() == after("init") == __version__
    first, second = (after("commit", "--allow-empty", "-m", name) for name in "ab")
    assert first != second and first.startswith(f"{__version__}+g")
    assert after("tag", f"v{__version__}") == __version__


def test_an_old_macos_is_named(monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    monkeypatch.setattr("platform.mac_ver", lambda: ("13.6.1", (), "arm64"))
    with pytest.raises(SystemExit, match=r"needs macOS 14 .* this is 13\.6\.1"):
        main()
    monkeypatch.setattr("platform.mac_ver", lambda: ("14.0", (), "arm64"))
    runpy.run_path(str(ROOT / "annotator/platforms.py"), run_name="__main__")


def test_make_names_a_python_that_is_too_new(monkeypatch):
    with monkeypatch.context() as newer, pytest.raises(SystemExit, match=r"3\.11 to 3\.14"):
        newer.setattr("sys.version_info", (3, 15, 0))
        runpy.run_path(str(ROOT / "annotator/platforms.py"), run_name="__main__")


def is_in_docker_context(path):
    """Docker's rule: the last line that matches the file, or a folder above it, decides."""
    is_in = True
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        pattern = line.removeprefix("!")
        names = path.parts if pattern.startswith("**/") else path.parts[:1]
        pattern = pattern.removeprefix("**/")
        if not line.startswith("#"):
            assert "/" not in pattern, "This test cannot read such a line."
            is_in = line.startswith("!") if any(fnmatchcase(it, pattern) for it in names) else is_in
    return is_in


@pytest.mark.slow
def test_the_image_can_be_built_from_its_context(tmp_path):
    context, installed, data = (tmp_path / name for name in ("source", "installed", "data"))

    def left_out(folder, names):
        return [it for it in names if not is_in_docker_context(Path(folder, it).relative_to(ROOT))]

    def run(command, folder=context, **variables):
        own = {it: os.environ[it] for it in ("PATH", "HOME")} | variables
        result = subprocess.run(
            command, shell=True, cwd=folder, env=own, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    shutil.copytree(ROOT, context, ignore=left_out)
    assert not any(is_in_docker_context(Path(it)) for it in (".env", "data/secret", ".git/HEAD"))
    steps = (ROOT / "Dockerfile").read_text().splitlines()
    for step in steps:
        if step.startswith("COPY "):
            assert (context / step.split()[1]).exists()
    [pins] = (it[4:].partition("|")[0] for it in steps if it.startswith("RUN sed"))
    assert "torch==" in run(pins) and "pytest" not in run(pins)
    [build] = (it[4:].rstrip("\\") for it in steps if it.startswith("RUN pip"))
    run(f"{sys.executable} -m {build} --no-index --no-build-isolation --target {installed}")
    shutil.rmtree(context)
    listed = run(
        f"{installed}/bin/stanceloop findstatic label --verbosity 0 "
        f"&& {installed}/bin/stanceloop check",
        tmp_path,
        PYTHONPATH=str(installed),
        STANCELOOP_DATA=str(data),
    )
    assert str(installed) in listed and (installed / "annotator/templates").is_dir()
