"""programs/solver.c, and jobs of it on hosts that are made of namespaces."""
import os

from harness import OFFTRACE, PREFIX, compile_program, run
from harness.product import SANITIZED

INCLUDE = f"-I{PREFIX}/include"


def solver(*flags, file="analysis/programs/solver.c"):
    return compile_program(file, flags=[INCLUDE, *flags])


def record_job(folder, hosts, *command, options=()):
    """One rank on each host, one after the other."""
    root = [] if os.getuid() == 0 else ["-r"]
    for rank in range(hosts):
        run("unshare", "--uts", *root, "sh", "-c", 'hostname "$0" && exec "$@"', f"node{rank:02}",
            OFFTRACE, "run", "--no-report", "-o", folder, *options, "--", *command, status=None,
            env={**SANITIZED, "PMI_RANK": rank, "PMI_SIZE": hosts})


def rows(report, section, table):
    return report["sections"][section]["tables"][table]["rows"]
