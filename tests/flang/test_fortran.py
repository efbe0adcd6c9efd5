"""Fortran programs run on the host device, and the report speaks their language."""
import json

import pytest

from harness import SOURCE, compile_program, offtrace, record, source

pytestmark = pytest.mark.clang(22, 23)
HEAT = SOURCE / "doc/demo/heat.F90"


def build(file, clang, *flags):
    return compile_program(file, clang=clang, flags=["-fopenmp-version=52", *flags])


def test_teams_threads_loops_and_reductions(clang):
    record(build("flang/programs/parallelism.f90", clang)).report.assert_clean()


def test_a_region_knows_that_it_is_on_a_device(clang):
    text = """use omp_lib
logical :: inside
!$omp target map(from: inside)
inside = omp_is_initial_device()
!$omp end target
print *, inside, omp_is_initial_device()
end"""
    assert record(build(source(text, "where.f90"), clang)).stdout.split() == ["F", "T"]


def test_an_allocatable_that_stays_mapped_is_one_array_at_its_own_line(clang):
    recording = record(build(HEAT, clang), options=["--check-data"])
    leak = recording.report.finding("mapping-leak")
    line = HEAT.read_text().splitlines().index("    !$omp target enter data map(to: heater)") + 1
    assert (leak["variables"], leak["bytes"], leak["place"]) == (["heater"], 8 * 4096, f"heat.F90:{line}")
    assert leak["fix"].endswith("!$omp target exit data map(delete: heater)")
    assert leak["locations"][0]["stack"] == []
    assert recording.report.findings("stale-device-data", "heater")
    assert "32.8 kB" in offtrace("why", recording.trace, "HEATER").stdout


def test_the_cure_leaves_no_finding_about_a_descriptor(clang):
    recording = record(build(HEAT, clang, "-DFIX"), options=["--check-data"])
    assert recording.stdout.split()[2::3] == ["1.0", "2.0", "4.0"]
    recording.report.assert_clean()
    copies = recording.report["sections"]["transfers"]["tables"]["copies"]["rows"]
    assert {row["smallest_bytes"] for row in copies} == {8, 8 * 4096}


NAMES = """
module physics
  real(8) :: Scale = 1
  !$omp declare target(Scale)
  type grid
    integer :: n
    real(8), allocatable :: cells(:)
  end type
  !$omp declare mapper(grid :: v) map(v, v%cells)
end module
program names
  use physics
  real(8) :: fixed(10), block(4, 4)
  real(8), allocatable :: work(:)
  type(grid) :: g
  allocate(work(20), g%cells(30))
  fixed = 1; work = 2; g%cells = 3; g%n = 1; Scale = 2; block = 0
  !$omp target update to(Scale)
  !$omp target map(tofrom: g)
  g%cells(1) = fixed(1) + work(1) + Scale
  !$omp end target
  if (g%cells(1) /= 5) stop 1
  !$omp target data map(to: block)
  !$omp target update to(block(:, 2:3))
  !$omp target update to(block(2:3, 2:3))
  !$omp end target data
end program
"""


def test_variables_have_the_users_names(clang):
    recording = record(build(source(NAMES, "names.f90"), clang), options=["--check-data"])
    rows = recording.report["sections"]["lifetimes"]["tables"]["sites"]["rows"]
    assert {"fixed", "work", "scale"} <= {row["variable"] for row in rows}
    assert "_Q" not in json.dumps(recording.report) and "unknown" not in json.dumps(rows)
    assert not recording.report.findings("unmapped-pointer")
    assert [finding["variable"] for finding in recording.report.alarms()] == ["block(2:3,2:3)"]
    assert recording.report.alarms()[0]["id"] == "miscompiled-update"
    assert "copy 8 B" in offtrace("why", recording.trace, "SCALE").stdout


def test_directives_keep_their_lines_where_a_type_has_an_allocatable(clang):
    text = """type mesh
  integer :: size
  real, allocatable :: cells(:)
end type
type(mesh) :: grid
allocate(grid%cells(8))
!$omp target enter data map(to: grid)
!$omp target
grid%cells(1) = 5
!$omp end target
print *, grid%size
end"""
    recording = record(build(source(text, "lines.f90"), clang))
    assert {leak["place"] for leak in recording.report.findings("mapping-leak")} == {"lines.f90:7"}
    assert "target on device 0 at lines.f90:8" in offtrace("log", recording.trace).stdout
