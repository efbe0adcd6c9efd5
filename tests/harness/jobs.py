"""Jobs on hosts that are made of namespaces."""
import os

from .build import OFFTRACE
from .process import run
from .product import SANITIZED


def record_job(folder, hosts, *command, options=()):
    """One rank on each host, one after the other."""
    root = [] if os.getuid() == 0 else ["-r"]
    for rank in range(hosts):
        run("unshare", "--uts", *root, "sh", "-c", 'hostname "$0" && exec "$@"', f"node{rank:02}",
            OFFTRACE, "run", "--no-report", "-o", folder, *options, "--", *command, status=None,
            env={**SANITIZED, "PMI_RANK": rank, "PMI_SIZE": hosts})
