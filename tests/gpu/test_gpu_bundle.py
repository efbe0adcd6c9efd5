"""The bundle, unpacked somewhere else and run in an empty environment."""
import re
from pathlib import Path

import pytest

from harness import BUILD, make, run

NAME = "offtrace-gpu"
NO_GPU = 77
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread|resolv|util)\.so")


@pytest.fixture(scope="module")
def archive():
    make("gpu-bundle", "BUNDLE_TOOLCHAIN=system")
    return BUILD / f"{NAME}.tar.gz"


@pytest.fixture(scope="module")
def bundle(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a node")
    run("tar", "-C", folder, "-xf", archive)
    return folder / NAME


def test_archive_is_small(archive):
    assert archive.stat().st_size < 40_000_000


def test_bundle_has_every_library_but_glibc(bundle):
    listing = run("ldd", *bundle.glob("libexec/*"), *bundle.glob("lib/offtrace/**/*.so")).stdout
    needed = [Path(path).resolve() for name, path in re.findall(r"^\t(\S+) => (.+) \(0x", listing, re.M)
              if not GLIBC.match(name)]
    assert "not found" not in listing
    assert needed and all(bundle in library.parents for library in needed)


def test_a_program_gets_none_of_the_bundles_libraries_on_its_path(bundle):
    shown = run("env", "-i", bundle / "bin/offtrace", "exec", "--", "/usr/bin/printenv", "LD_LIBRARY_PATH")
    assert shown.stdout.strip() == str(bundle / "lib/offtrace")


def test_script_reports_on_the_host_device_and_then_finds_no_gpu(bundle):
    output = run("env", "-i", "CUDA_VISIBLE_DEVICES=", bundle / "qualify", status=NO_GPU).stdout
    assert output.count("ok      host-") == 9
    assert "host-fallback" in output and "no usable GPU" in output


@pytest.mark.skipif(not any(Path("/dev").glob("nvidia[0-9]*")), reason="there is no NVIDIA GPU")
def test_script_passes_on_a_gpu(bundle):
    assert "Everything passed" in run("env", "-i", bundle / "qualify", timeout=900).stdout
