"""Records programs on LLVM's runtime, with --observe."""
from pathlib import Path

from harness import llvm_folder, record, run_on_llvm

OBSERVE = ("--observe",)


def observe(*command, options=(), env=None, **run_options):
    """LLVM's runtime leaves its images in TMPDIR."""
    return record(*command, options=[*OBSERVE, *options], env={"TMPDIR": Path.cwd(), **(env or {})},
                  **run_options)


def runtime_row(report):
    row, = report["sections"]["observed"]["tables"]["runtimes"]["rows"]
    return row


def observe_like_unobserved(*command, clang, **options):
    """Fails unless it ran on that LLVM's runtime, and printed and ended as it does there alone."""
    alone = run_on_llvm(*command, version=clang, status=None, **options)
    recording = observe(*command, status=alone.status if alone.status >= 0 else 128 - alone.status,
                        **options)
    assert recording.stdout == alone.stdout
    assert Path(runtime_row(recording.report)["path"]).parent == llvm_folder(clang).resolve()
    return recording
