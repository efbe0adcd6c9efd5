"""Seeded random map sequences, through the ABI, against the model and against LLVM's runtime."""
import os

import pytest
from harness import run_exec, run_on_llvm
from mapping_model import CELLS, DEVICES, Pointer, Sequence
from runtime_programs import image, program

SEEDS = range(int(os.environ.get("OFFTRACE_TEST_RUNS", 6)))
STEPS = 400


class Checker:
    """Compares what the interpreter printed with the model, learning addresses as they appear."""

    def __init__(self):
        self.origins = {}  # Where cell 0 would lie, in each mapping and (under None) on the host.

    def check_cell(self, mapping, cell, expected, address, value):
        """Returns the value in a form that holds for any runtime."""
        assert self.origins[mapping] == address - 8 * cell, "the mapping has moved"
        if isinstance(expected, Pointer):
            if expected.mapping in self.origins:
                assert value == self.origins[expected.mapping] + 8 * expected.cell
            return "pointer"
        if expected is None:
            return "undefined"
        assert value == expected
        return value

    def check_step(self, step, line):
        numbers = iter(map(int, line.split()))
        places = [(mapping, cell, expected, next(numbers), next(numbers), side)
                  for cell, (host, *copies) in enumerate(step.state)
                  for side, (mapping, expected) in enumerate([(None, host), *copies])]
        assert len(places) == CELLS * (1 + DEVICES)
        seen = []
        for mapping, cell, _, address, _, side in places:
            assert bool(address) == bool(mapping or side == 0), f"presence of cell {cell}"
            if address:
                self.origins.setdefault(mapping, address - 8 * cell)
        for mapping, cell, expected, address, value, side in places:
            try:
                seen.append(address and self.check_cell(mapping, cell, expected, address, value))
            except AssertionError as error:
                raise AssertionError(f"cell {cell}, side {side} (0 is the host): {error}") from None
        return seen


def play(runner, steps):
    """Runs the steps, checks each against the model, and returns what was seen."""
    script = "\n".join(step.line for step in steps)
    lines = runner(program("interpreter.c"), image(), input=script).stdout.splitlines()
    assert len(lines) == len(steps)
    checker, seen = Checker(), []
    for number, (step, line) in enumerate(zip(steps, lines)):
        try:
            seen.append(checker.check_step(step, line))
        except AssertionError as error:
            recent = "\n".join(step.line for step in steps[max(0, number - 8):number + 1])
            raise AssertionError(f"step {number}: {error}\nthe last steps:\n{recent}") from None
    return seen


@pytest.mark.parametrize("seed", SEEDS)
def test_runtime_follows_the_model(seed):
    assert play(run_exec, Sequence(f"model {seed}", llvm_safe=False).extend_to(STEPS))


@pytest.mark.parametrize("seed", SEEDS)
def test_runtime_agrees_with_llvm(seed):
    steps = Sequence(f"llvm {seed}", llvm_safe=True).extend_to(STEPS)
    assert play(run_on_llvm, steps) == play(run_exec, steps)


def test_checker_notices_a_step_that_went_differently():
    steps = Sequence("wrong", llvm_safe=False).extend_to(STEPS)
    victim = next(step for step in steps if step.line.startswith("write"))
    victim.line += "1"
    with pytest.raises(AssertionError, match="side 0"):
        play(run_exec, steps)
