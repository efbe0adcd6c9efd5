"""Finds the marked lines of the programs in programs/, and the lines that a finding names."""
from pathlib import Path
from typing import Any

PROGRAMS = Path(__file__).parent / "programs"


def marked(program: str, *marks: str) -> set[int]:
    lines = (PROGRAMS / program).read_text().splitlines()
    found = {number for number, line in enumerate(lines, 1)
             if any(f"/* {mark} */" in line for mark in marks)}
    assert len(found) == len(marks)
    return found


def named(finding: dict[str, Any]) -> set[int]:
    return {place["line"] for place in finding["locations"] if place.get("line")}


def files(finding: dict[str, Any]) -> set[str]:
    return {Path(place["file"]).name for place in finding["locations"] if place.get("file")}


def rows(report: dict[str, Any], section: str, table: str) -> list[dict[str, Any]]:
    return report["sections"][section]["tables"].get(table, {"rows": []})["rows"]
