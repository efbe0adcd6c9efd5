"""What ./bootstrap prints, and what it asks of the package manager. The tools are stand-ins."""
import shutil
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


@pytest.fixture
def noisy_tree():
    """A source tree whose build tools print on both streams. `make` fails on $FAILING_TARGET."""
    noise = 'echo "$0 says much"; echo "$0 warns" >&2'
    scripts = {
        "tree/configure": f"{noise}; ln -sf /bin/true config.status",
        "tree/tests/harness/unpack-llvm": "",
        "autoreconf": noise,
        "make": f"""[ "$6" != --keep-going ] || shift
            case ${{6:-all}} in
            demo) echo the report ;;
            check) echo the results ;;
            print-bindir) echo /prefix/bin ;;
            *) {noise}; [ "${{6:-all}}" != "${{FAILING_TARGET:-}}" ] ;;
            esac""",
    }
    Path("tree/tests/harness").mkdir(parents=True)
    Path("tree/.git").touch()
    shutil.copy(SOURCE / "bootstrap", "tree")
    for name, script in scripts.items():
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o755)
    return {"PATH": f"{Path.cwd()}:/usr/bin:/bin", "USER_ID": 0, "MISSING": ""}


@pytest.mark.parametrize("command, last_stages, output", [
    ("demo", ["staging the demo"], "the report\n"),
    ("check", ["compiling the tests"], "the results\n"),
    ("install", ["installing", "installed /prefix/bin/offtrace"], ""),
])
def test_a_build_prints_one_line_for_each_stage(noisy_tree, command, last_stages, output):
    result = run("tree/bootstrap", command, "--without-cuda", env=noisy_tree)
    stages = ["generating configure", f"configuring in {Path.cwd()}/tree/build", "compiling"]
    assert result.stderr.splitlines() == [f"bootstrap: {stage}" for stage in stages + last_stages]
    assert result.stdout == output


def test_a_failed_stage_shows_its_own_output_and_ends_the_build(noisy_tree):
    result = run("tree/bootstrap", "demo", env={**noisy_tree, "FAILING_TARGET": "all"}, status=1)
    here = Path.cwd()
    assert result.stderr.splitlines()[2:] == [
        "bootstrap: compiling", f"{here}/make says much", f"{here}/make warns",
        f"bootstrap: compiling failed; the output above is also in {here}/tree/build/bootstrap.log"]
    assert result.stdout == ""


def test_an_unknown_command_gets_the_usage():
    assert run(SOURCE / "bootstrap", "dance", status=2).stderr.startswith("Usage: ./bootstrap")
