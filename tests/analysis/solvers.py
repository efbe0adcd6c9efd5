"""programs/solver.c, and the rows of its reports."""
from harness import PREFIX, compile_program

INCLUDE = f"-I{PREFIX}/include"


def solver(*flags, file="analysis/programs/solver.c"):
    return compile_program(file, flags=[INCLUDE, *flags])


def rows(report, section, table):
    return report["sections"][section]["tables"][table]["rows"]
