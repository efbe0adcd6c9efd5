"""An install is complete, depends on no source or build folder, and can be moved."""
import json
import os
import re
import shlex
import shutil
import tarfile
from pathlib import Path

import pytest

from harness import (BUILD, PLAIN, PREFIX, RUNTIME, RUNTIME_FOLDER, SOURCE, Report, compile_program,
                     llvm_folder, offtrace, run, source)
from harness.process import locked

LEAK = "cases/lifetimes/leak.c"


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def assert_finds_a_leak(command):
    run(command, "run", "--check-data", "--no-report", "-o", "trace", "--", compile_program(LEAK))
    report = Report(json.loads(run(command, "report", "--format", "json", "trace").stdout))
    report.assert_on_device()
    assert report["complete"] and report.finding("mapping-leak", "grid")
    assert "</html>" in run(command, "report", "--format", "html", "trace").stdout


def pkg_config(*arguments):
    return shlex.split(run("pkg-config", *arguments, "offtrace",
                           env={"PKG_CONFIG_PATH": RUNTIME_FOLDER.parent / "pkgconfig"}).stdout)


@pytest.fixture
def tarball():
    """The tarball, unpacked."""
    with locked(BUILD):
        run("make", "-s", "-C", BUILD, "dist", timeout=600)
        with tarfile.open(BUILD / f"{'-'.join(offtrace('--version').stdout.split())}.tar.gz") as tar:
            tar.extractall("unpacked")
    return next(Path("unpacked").resolve().iterdir())


def test_the_tarball_installs_and_runs_with_its_source_gone(tarball, tmp_path):
    prefix, package_root = tmp_path / "prefix", tmp_path / "package"
    make = ["make", f"-j{os.cpu_count()}"]
    summary = run("./configure", "--quiet", f"--prefix={prefix}", f"--libdir={prefix}/lib/multiarch",
                  "--without-cuda", "CFLAGS=-O0", cwd=tarball).stdout
    assert "CUDA plugin          no" in summary
    run(*make, "install", f"DESTDIR={package_root}", cwd=tarball, timeout=900)
    assert not prefix.exists()
    shutil.copytree(package_root / prefix.relative_to("/"), prefix, symlinks=True)
    run(*make, "uninstall", f"DESTDIR={package_root}", cwd=tarball)
    assert files_under(package_root) == set()
    shutil.rmtree(tarball)

    assert files_under(prefix) >= {
        "include/offtrace.h", "include/offtrace-plugin.h",
        "lib/multiarch/babeltrace2/plugins/offtrace.so",
        "lib/multiarch/pkgconfig/offtrace.pc", "share/bash-completion/completions/offtrace",
        "share/man/man1/offtrace.1"}
    assert_finds_a_leak(prefix / "bin/offtrace")


def test_configure_names_the_package_of_everything_missing(tarball):
    error = run("./configure", cwd=tarball, env={"PKG_CONFIG_LIBDIR": "/nonexistent",
                                                 "PKG_CONFIG_PATH": None}, status=1).stderr
    assert "apt-get install liblttng-ust-dev liblttng-ctl-dev libbabeltrace2-dev" in error


def test_configure_refuses_a_cuda_folder_without_the_header(tarball, tmp_path):
    error = run("./configure", f"--with-cuda={tmp_path}", cwd=tarball, status=1).stderr
    assert f"no include/cuda.h in: {tmp_path}" in error


def test_an_install_still_runs_after_a_move(tmp_path):
    moved = shutil.copytree(PREFIX, tmp_path / "a new place", symlinks=True)
    assert_finds_a_leak(moved / "bin/offtrace")
    loaded = run(moved / "bin/offtrace", "exec", "--", compile_program(LEAK),
                 env={"LD_DEBUG": "files"}).stderr
    assert f"{moved}/" in loaded and f"{PREFIX}/" not in loaded


def test_nothing_installed_leads_back_to_the_build():
    for path in (PREFIX / name for name in files_under(PREFIX)):
        assert path.resolve().is_relative_to(PREFIX.resolve()) and path.suffix != ".la"
        if path.read_bytes().startswith(b"\x7fELF"):
            dynamic = run("readelf", "--dynamic", path).stdout
            assert str(BUILD) not in dynamic and str(SOURCE) not in dynamic


def test_the_links_of_the_installed_manual_lead_somewhere():
    links = [page.parent / target for page in PREFIX.rglob("*.md")
             for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text())]
    assert links and [link for link in links if not link.exists()] == []


def test_the_runtime_stays_out_of_the_library_path():
    assert {path.parent for path in PREFIX.rglob("libomptarget*")} == {RUNTIME_FOLDER}


@pytest.mark.parametrize("clang", [14, 19])
def test_pkg_config_links_a_program_to_this_runtime(clang):
    program = compile_program(LEAK, clang=clang, flags=pkg_config("--libs"))
    loaded = run(program, env={"LD_DEBUG": "libs", "OMP_TARGET_OFFLOAD": "mandatory"}).stderr
    started = {Path(line.split("calling init: ")[1]).resolve() for line in loaded.splitlines()
               if "calling init: " in line}
    assert RUNTIME.resolve() in started
    assert (llvm_folder(clang) / "libomptarget.so").resolve() not in started


def test_pkg_config_gives_the_version_and_the_plugin_folder():
    assert pkg_config("--modversion") == offtrace("--version").stdout.split()[1:]
    assert Path(*pkg_config("--variable=plugindir"), "host.so").exists()


@pytest.mark.parametrize("name", ["plugin.c", "plugin.cpp"])
def test_the_installed_plugin_header_stands_alone(name):
    text = """
        #include <offtrace-plugin.h>
        int main(void) { return sizeof(struct offtrace_plugin) ? OFFTRACE_PLUGIN_VERSION : 0; }
    """
    program = compile_program(source(text, name), target=PLAIN, flags=pkg_config("--cflags"))
    assert run(program, status=None).status >= 1
