"""The bundle, unpacked somewhere else and run in an empty environment."""
from pathlib import Path

import pytest

from bundle import NAME, binaries_in, needed_libraries
from harness import BUILD, make, run

NO_GPU = 77


@pytest.fixture(scope="module")
def archive():
    make("gpu-bundle")
    return BUILD / f"{NAME}.tar.gz"


@pytest.fixture(scope="module")
def bundle(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a node")
    run("tar", "-C", folder, "-xf", archive)
    return folder / NAME


def test_archive_is_small(archive):
    assert archive.stat().st_size < 40_000_000


def test_bundle_has_every_library_but_glibc(bundle):
    needed = needed_libraries(binaries_in(bundle), f"{bundle}/lib/offtrace:{bundle}/lib")
    assert needed and all(bundle in library.parents for library in needed)


def test_script_reports_on_the_host_device_and_then_finds_no_gpu(bundle):
    output = run("env", "-i", "CUDA_VISIBLE_DEVICES=", bundle / "qualify", status=NO_GPU).stdout
    assert output.count("ok      host-") == 5
    assert "host-fallback" in output and "no usable GPU" in output


@pytest.mark.skipif(not any(Path("/dev").glob("nvidia[0-9]*")), reason="there is no NVIDIA GPU")
def test_script_passes_on_a_gpu(bundle):
    assert "Everything passed" in run("env", "-i", bundle / "qualify", timeout=900).stdout
