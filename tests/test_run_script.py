"""Rebuild and interpreter selection in run.py. pip, uv and conda are mocked, so no test uses the network."""

import ast
import importlib.util
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from unittest.mock import Mock

import pytest

REPOSITORY_ROOT = Path(__file__).resolve().parents[1]
RUNNING_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
BASE_INTERPRETER = Path(sys._base_executable).resolve()


def load_script(checkout_directory):
    spec = importlib.util.spec_from_file_location("run_script", checkout_directory / "run.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)

    def create_venv_without_pip(*command):
        assert command[1:3] == ("-m", "venv")
        return subprocess.call([*command, "--without-pip"]) == 0

    script.run_command = Mock(side_effect=create_venv_without_pip)
    script.install_wheels = Mock(return_value=True)
    return script


@pytest.fixture
def script(tmp_path, monkeypatch):
    checkout_directory = tmp_path / "Zoé's checkout"
    checkout_directory.mkdir()
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(REPOSITORY_ROOT / name, checkout_directory)
    (checkout_directory / ".python-version").write_text(f"{RUNNING_VERSION}\n")
    monkeypatch.setattr(shutil, "which", lambda name: None)
    return load_script(checkout_directory)


def assert_venv_is_rebuilt(script):
    stale_path = script.VENV_DIRECTORY / "stale"
    stale_path.touch()
    script.install_wheels = Mock(return_value=True)
    script.ensure_installed(".")
    assert not stale_path.exists()
    script.install_wheels.assert_called_once()
    assert script.read_installed_requirements(script.compute_fingerprint()) == ["."]


@pytest.mark.parametrize("name", ["run.py", "packaging/build.py"])
def test_script_has_python_3_9_syntax(name):
    ast.parse((REPOSITORY_ROOT / name).read_bytes(), feature_version=(3, 9))


def test_up_to_date_venv_runs_no_installer(script):
    script.ensure_installed(".[test]")
    script.ensure_installed(".[test]")
    script.ensure_installed(".")
    assert script.run_command.call_count == script.install_wheels.call_count == 1


def test_extra_is_added_without_rebuild(script):
    script.ensure_installed(".")
    script.ensure_installed(".[test]")
    assert (script.run_command.call_count, script.install_wheels.call_count) == (1, 2)


@pytest.mark.parametrize("name", [".python-version", "pyproject.toml", "constraints.txt"])
def test_changed_input_causes_rebuild(script, name):
    script.ensure_installed(".")
    with (script.ROOT / name).open("a") as file:
        file.write("\n")
    assert_venv_is_rebuilt(script)


def test_missing_interpreter_causes_rebuild(script):
    script.ensure_installed(".")
    script.get_executable(script.VENV_DIRECTORY).unlink()
    assert_venv_is_rebuilt(script)


def test_moved_checkout_causes_rebuild(script, tmp_path):
    script.ensure_installed(".")
    assert_venv_is_rebuilt(load_script(script.ROOT.rename(tmp_path / "moved")))


def test_venv_is_rebuilt_by_its_own_interpreter(script, monkeypatch):
    venv.create(script.VENV_DIRECTORY, symlinks=not script.IS_WINDOWS)
    monkeypatch.setattr(sys, "executable", str(script.get_executable(script.VENV_DIRECTORY)))
    assert_venv_is_rebuilt(script)
    assert script.run_command.call_args.args[0] == BASE_INTERPRETER


def test_interrupted_install_causes_rebuild(script):
    script.ensure_installed(".")
    script.install_wheels.side_effect = KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt):
        script.ensure_installed(".[test]")
    assert_venv_is_rebuilt(script)


def test_failed_install_causes_rebuild(script):
    script.install_wheels.return_value = False
    with pytest.raises(SystemExit, match="pip could not install"):
        script.ensure_installed(".")
    assert_venv_is_rebuilt(script)


def test_failed_extra_keeps_application_installed(script):
    script.ensure_installed(".")
    script.install_wheels.return_value = False
    with pytest.raises(SystemExit, match="pip could not install"):
        script.ensure_installed(".[test]")
    assert script.read_installed_requirements(script.compute_fingerprint()) == ["."]


def test_unavailable_version_exits_and_keeps_venv(script):
    script.ensure_installed(".")
    (script.ROOT / ".python-version").write_text("3.99\n")
    script.obtain_uv = Mock(return_value=None)
    with pytest.raises(SystemExit, match=r"requires Python 3\.99"):
        script.ensure_installed(".")
    assert script.get_executable(script.VENV_DIRECTORY).exists()


def test_uv_is_installed_only_if_not_on_path(script, monkeypatch):
    assert script.obtain_uv().is_relative_to(script.TOOLS_DIRECTORY)
    monkeypatch.setattr(shutil, "which", {"uv": "system-uv"}.get)
    assert script.obtain_uv() == Path("system-uv")
    script.install_wheels.assert_called_once()


@pytest.mark.parametrize(
    ("source", "expected_commands"),
    [
        ("installed", []),
        ("uv", ["uv python"]),
        ("mamba", ["uv python", "micromamba create", "mamba create"]),
    ],
)
def test_interpreter_comes_from_first_working_source(script, monkeypatch, source, expected_commands):
    commands = []
    uv_interpreter = Path("uv-python")

    def run_installer(program, subcommand, *arguments):
        commands.append(f"{program} {subcommand}")
        if subcommand == "create":
            script.get_conda_prefix(RUNNING_VERSION).mkdir(parents=True)
        return str(program) == source

    def find_with_uv(uv, version):
        return uv_interpreter if source == "installed" or (source == "uv" and commands) else None

    monkeypatch.setattr(shutil, "which", lambda name: name)
    script.run_command = run_installer
    script.find_with_uv = find_with_uv
    script.probe_interpreter = lambda path, version: None if path == Path(sys.executable) else path
    interpreter = script.obtain_interpreter()
    if source == "mamba":
        assert interpreter.is_relative_to(script.TOOLS_DIRECTORY)
    else:
        assert interpreter == uv_interpreter
    assert script.obtain_interpreter() == interpreter
    assert commands == expected_commands
