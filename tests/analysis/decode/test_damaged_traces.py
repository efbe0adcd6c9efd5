"""Traces that were cut, mixed with other files or corrupted. DAMAGE_ROUNDS asks for more."""
import json
import os
import random
import re
import shutil
import struct

import pytest

from harness import offtrace, read_report

ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", 12))
CONTENT_SIZE_OFFSET = 48


def busiest_stream(trace):
    def content(path):
        data, at, total = path.read_bytes(), 0, 0
        while at < len(data):
            content_bits, packet_bits = struct.unpack_from("<QQ", data, at + CONTENT_SIZE_OFFSET)
            at, total = at + packet_bits // 8, total + content_bits
        return total
    return max(trace.rglob("steps_*[0-9]"), key=content)


def metadata(trace):
    return next(trace.rglob("metadata"))


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in folder.rglob("*")}


def remove_side_files(trace):
    for path in trace.glob("*.json"):
        path.unlink()


@pytest.mark.parametrize("has_side_files", [True, False])
def test_a_cut_stream_is_read_up_to_the_cut(spare_trace, tmp_path, has_side_files):
    if not has_side_files:
        remove_side_files(spare_trace)
    stream = busiest_stream(spare_trace)
    size, launches = stream.stat().st_size, [1000]
    (tmp_path / "scratch").mkdir()
    for kept in size * 2 // 3, size // 3, 40:
        os.truncate(stream, kept)
        before = contents(spare_trace)
        result = offtrace("report", "--format", "json", "--error-exitcode", 9, spare_trace,
                          env={"TMPDIR": tmp_path / "scratch"}, status=9)
        report = json.loads(result.stdout)
        assert not report["complete"] and stream.name in report["caveats"][0]
        assert [finding for finding in report["findings"] if finding["severity"] != "note"] == []
        assert report["processes"][0]["ending"] == "normal"
        assert contents(spare_trace) == before and not any((tmp_path / "scratch").iterdir())
        launches.append(report["totals"]["launches"])
    assert launches == sorted(set(launches), reverse=True)
    assert offtrace("report", spare_trace).stdout.startswith("incomplete: ")


def test_a_stream_may_be_cut_in_any_event(spare_trace):
    """Babeltrace reads in batches, and fails in another way at the first event of one."""
    stream = max(spare_trace.rglob("lifecycle_*[0-9]"), key=lambda path: path.stat().st_size)
    for kept in 500, 300, 100:
        os.truncate(stream, kept)
        report = read_report(spare_trace)
        assert not report["complete"] and report["totals"]["launches"] == 1000


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b""),
                                  lambda path: path.write_bytes(bytes(path.stat().st_size))])
def test_a_lost_stream_is_named(spare_trace, harm):
    stream = busiest_stream(spare_trace)
    harm(stream)
    report = read_report(spare_trace)
    assert not report["complete"] and stream.name in report["caveats"][0]
    assert report.alarms() == []


def test_stray_files_change_nothing(spare_trace):
    expected, stream = read_report(spare_trace), busiest_stream(spare_trace)
    for folder in spare_trace, stream.parent:
        for name in "notes.txt", ".DS_Store", "core", "report.json", "nohup_1":
            (folder / name).write_text("{stray")
        (folder / "empty").touch()
        (folder / "old").mkdir()
        os.mkfifo(folder / "pipe")
    (spare_trace / "metadata").write_text("run 7\n")
    shutil.copy(stream, f"{stream}.bak")
    assert read_report(spare_trace) == expected


def end_of_text(packets):
    """Where the last metadata packet's padding begins. That may hold old text instead of zeros."""
    start = end = 0
    while start < len(packets):
        content_bits, packet_bits = struct.unpack_from("=II", packets, start + 24)
        start, end = start + packet_bits // 8, start + content_bits // 8
    return end


def test_cut_metadata_is_refused(spare_trace):
    path = metadata(spare_trace)
    whole = path.read_bytes()
    in_string = whole.index(b'"omptarget:map_create') + 5
    for size in 0, 3, 100, 4096, 8192, in_string, end_of_text(whole) - 5:
        path.write_bytes(whole[:size])
        result = offtrace("report", spare_trace, status=2, timeout=10)
        assert "metadata is cut or damaged" in result.stderr and not result.stdout


@pytest.mark.parametrize("change", [lambda text: b"title: my notes\n",
                                    lambda text: text.replace(b"omptarget:", b"otherprov:")])
def test_foreign_metadata_is_refused(spare_trace, change):
    path = metadata(spare_trace)
    path.write_bytes(change(path.read_bytes()))
    assert "metadata" in offtrace("report", spare_trace, status=2, timeout=10).stderr


def test_foreign_metadata_is_not_hidden_by_a_sound_trace(spare_trace, leaky_trace, tmp_path):
    shutil.copytree(leaky_trace, tmp_path / "sound")
    metadata(spare_trace).write_text("title: my notes\n")
    assert "metadata is cut or damaged" in offtrace("report", tmp_path, status=2).stderr


def test_lost_metadata_is_refused(spare_trace):
    metadata(spare_trace).unlink()
    assert "metadata" in offtrace("report", spare_trace, status=2).stderr


def test_newer_events_are_named(spare_trace):
    pid = read_report(spare_trace)["processes"][0]["pid"]
    start = struct.pack("<II", pid, pid)
    for path in spare_trace.rglob("lifecycle_*[0-9]"):
        path.write_bytes(re.sub(re.escape(start + struct.pack("<I", 1)),
                                lambda _: start + struct.pack("<I", 7), path.read_bytes()))
    assert "format version 7" in offtrace("report", spare_trace, status=2).stderr


def test_newer_facts_are_named(spare_trace):
    (spare_trace / "launch.json").write_text('{"offtrace": 2}')
    assert "format version 2" in offtrace("report", spare_trace, status=2).stderr


def test_cut_facts_make_the_report_incomplete(spare_trace):
    os.truncate(spare_trace / "launch.json", 20)
    report = read_report(spare_trace)
    assert not report["complete"] and report["totals"]["launches"] == 1000


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_corrupt_bytes_give_a_report_or_a_message(spare_trace, seed):
    chance = random.Random(seed)
    path = chance.choice([busiest_stream(spare_trace), metadata(spare_trace),
                          max(spare_trace.rglob("lifecycle_*[0-9]"),
                              key=lambda stream: len(stream.read_bytes().rstrip(b"\0")))])
    data = bytearray(path.read_bytes())
    for _ in range(chance.choice([1, 3, 30])):
        data[chance.randrange(len(data.rstrip(b"\0")))] = chance.choice([0, 255, 34, seed % 256])
    path.write_bytes(data)
    result = offtrace("report", "--format", "json", spare_trace, status=None, timeout=20)
    if result.status:
        assert result.status == 2 and result.stderr.splitlines()[-1].startswith("offtrace")
    else:
        assert json.loads(result.stdout)["schema"] == 1
