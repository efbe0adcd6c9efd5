"""Prints medians and judges targets."""
from typing import Callable, Mapping, Optional

from .runners import Figures

Format = Callable[[float], str]


def duration(nanoseconds: float) -> str:
    for unit, scale in (("s", 1e9), ("ms", 1e6), ("us", 1e3)):
        if nanoseconds >= scale:
            return f"{nanoseconds / scale:.2f} {unit}"
    return f"{nanoseconds:.1f} ns"


def megabytes(count: float) -> str:
    return f"{count / 1e6:.1f} MB"


def ratio(value: float) -> str:
    return f"{value:.3f}"


class Scoreboard:
    def __init__(self) -> None:
        self.met = 0
        self.missed: list[str] = []
        self.failed: list[str] = []
        self._subject = ""

    def begin(self, name: str, description: str) -> None:
        self._subject = name
        print(f"\n{name}: {description}", flush=True)

    def show(self, medians: Mapping[str, Figures], index: int = 0,
             form: Format = duration) -> dict[str, float]:
        """Prints one figure of each trial, and returns them."""
        values = {name: figures[index] for name, figures in medians.items()}
        print("  " + " | ".join(f"{name} {form(value)}" for name, value in values.items()))
        return values

    def judge(self, what: str, value: float, limit: Optional[float], form: Format = ratio) -> None:
        """Without a limit the value is only shown."""
        verdict = ""
        if limit is not None:
            verdict = f"  at most {form(limit):9} {'met' if value <= limit else 'MISSED'}"
            self.met += value <= limit
            self.missed += [f"{self._subject}: {what}"] * (value > limit)
        print(f"    {what:44} {form(value):>9}{verdict}", flush=True)

    def compare(self, values: Mapping[str, float], subject: str, base: str,
                limit: Optional[float], label: str = "") -> None:
        """Judges a ratio, if both its sides were run."""
        if subject in values and base in values:
            self.judge(f"{label}{subject} / {base}", values[subject] / values[base], limit)

    def fail(self, reason: str) -> None:
        self.failed.append(self._subject)
        print(f"  NOT MEASURED: {reason}", flush=True)

    def finish(self, seconds: float) -> None:
        print(f"\n{self.met} targets met, {len(self.missed)} missed, in {seconds:.0f} s")
        for target in self.missed:
            print(f"  {target}")
        if self.failed:
            print(f"not measured: {', '.join(self.failed)}")
