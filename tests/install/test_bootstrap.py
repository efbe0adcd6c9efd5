"""What ./bootstrap asks of the package manager, which is a stand-in here."""
from pathlib import Path

import pytest

from harness import SOURCE, run

STAND_INS = {
    "dpkg-query": 'case " $MISSING " in *" $3 "*) exit 1 ;; *) echo installed ;; esac',
    "apt-get": 'echo "apt-get $*" >>calls; exit "${APT_STATUS:-0}"',
    "sudo": 'echo sudo >>calls; exec "$@"',
    "id": 'echo "$USER_ID"',
}


@pytest.fixture(autouse=True)
def stand_ins(tmp_path):
    for name, script in STAND_INS.items():
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o755)
    Path("calls").touch()


def bootstrap(command, status=0, **settings):
    """Runs a command up to the build, and returns its messages and the calls that it made."""
    script = f"""
        source "$1"
        unpack_llvm() {{ exit; }}
        configure_and_build() {{ exit; }}
        command_{command}
    """
    env = {"PATH": f"{Path.cwd()}:/usr/bin:/bin", "USER_ID": 0, "MISSING": "", **settings}
    result = run("bash", "-c", script, "bash", SOURCE / "bootstrap", env=env,
                 status=status)
    return result.stderr, Path("calls").read_text().splitlines()


def test_nothing_is_installed_if_nothing_is_missing():
    assert bootstrap("check", USER_ID=1000) == ("", [])


@pytest.mark.parametrize("command, packages", [("install", "libelf-dev"),
                                               ("demo", "libelf-dev clang-19"),
                                               ("check", "libelf-dev clang-19 mpich")])
def test_each_command_installs_only_what_it_needs(command, packages):
    messages, calls = bootstrap(command, MISSING="libelf-dev clang-19 mpich")
    assert messages == f"bootstrap: installing {packages}\n"
    assert calls[-1].endswith(f" install --yes --no-remove --no-install-recommends {packages}")
    assert "sudo" not in calls


def test_an_ordinary_user_goes_through_sudo():
    _, calls = bootstrap("install", MISSING="libelf-dev", USER_ID=1000)
    assert [call.split()[0] for call in calls] == ["sudo", "apt-get"] * 2


def test_a_failed_install_names_the_command_to_run():
    messages, _ = bootstrap("install", status=1, MISSING="libelf-dev", APT_STATUS=100)
    assert messages.endswith("then try again: apt-get install libelf-dev\n")


def test_an_unknown_command_gets_the_usage():
    assert run(SOURCE / "bootstrap", "dance", status=2).stderr.startswith("Usage: ./bootstrap")
