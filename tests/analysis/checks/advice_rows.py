'''For each kind of advice, a faulty program and how a reader would follow its fix.

To add one, append a Row. `says` must match the fix, and its groups are what the reader copies:
they go into `edits`, from old text to new, as {0} and {1}.
'''
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence, Union

from harness import TESTS

CASES = TESTS / "cases"
CHECKED = ("--check-data",)


@dataclass(frozen=True)
class Row:
    id: str
    name: str
    # A snippet (see snippets.py), or a whole program in the form of tests/cases: a file, or a text
    # that begins with its opening comment.
    program: Union[str, Path]
    says: str
    edits: dict[str, str]
    variable: str = "data"
    # For a snippet that needs a recording of its own, as one that dies does: its options.
    alone: Optional[Sequence[str]] = None
    needs_cuda: bool = False  # It names its --offload-arch, and runs on the fake driver.


def quoted(start: str) -> str:
    """A pattern for a clause or directive, up to its closing bracket: quoted("update to(")."""
    return "(" + start.replace("(", r"\(") + r"(?:[^()]|\([^()]*\))*\))"


def before(mark: str, directive: str = "target {0}") -> dict[str, str]:
    """The edit that puts a directive on a line of its own, where the program has the mark."""
    return {f"/* {mark} */": f"\n#pragma omp {directive}\n"}


TRANSFERS = [
    Row("repeated-allocation", "host_works_in_between", """
        /* LOOP */ for (int step = 0; step < 8; step++) {
            data[0] += 10;
        #pragma omp target map(tofrom : data)
            data[0]++;
            seen += data[0];
        }
        return seen != 396;""",
        quoted("data map(alloc:") + ".* as in " + quoted("map(always"),
        {**before("LOOP"), "map(tofrom : data)": "{1}"}),
    Row("unused-allocation", "never_used", """
        #pragma omp target enter data map(alloc : other, data)
        #pragma omp target exit data map(release : data)
        #pragma omp target map(from : seen)
            seen = other[0] = 1;
        #pragma omp target exit data map(release : other)
        return seen != 1;""",
        r"remove (\w+) from this directive, with its updates and its release",
        {"other, {0}": "other", "#pragma omp target exit data map(release : {0})": ""}),
    Row("unused-transfer", "overwritten", """
        #pragma omp target enter data map(to : data)
        data[0] = 3;
        #pragma omp target update to(data)
        #pragma omp target map(from : seen)
            seen = data[0];
        #pragma omp target exit data map(release : data)
        return seen != 3;""",
        "use " + quoted("map("), {"map(to : data)": "{0}"}),
    Row("unused-transfer", "overwritten_and_needed_back", """
        #pragma omp target data map(tofrom : data)
        {
            data[0] = 3;
        #pragma omp target update to(data)
        #pragma omp target
            data[0]++;
        }
        return data[0] != 4;""",
        "use " + quoted("map("), {"map(tofrom : data)": "{0}"}),
    Row("unused-transfer", "sent_after_the_last_kernel", """
        #pragma omp target data map(to : data)
        {
        #pragma omp target map(from : seen)
            seen = data[0] + 1;
            data[0] = 5;
        #pragma omp target update to(data)
        }
        return seen != 1;""",
        r"remove (\w+) from this target update", {"#pragma omp target update to({0})": ""}),
    Row("duplicate-transfer", "constant_table", """
        data[1] = 2;
        /* LOOP */ for (int step = 0; step < 5; step++) {
        #pragma omp target map(to : data) map(tofrom : seen)
            seen += data[1];
        }
        return seen != 10;""",
        quoted("data map(to:") + " around these constructs$", before("LOOP")),
    Row("duplicate-transfer", "sent_twice_in_each_step", """
        for (int step = 0; step < 5; step++) {
            data[1] = step;
            /* CHANGED */ {
        #pragma omp target map(to : data) map(tofrom : seen)
                seen += data[1];
        #pragma omp target map(to : data) map(tofrom : seen)
                seen += data[1];
            }
        }
        return seen != 20;""",
        quoted("data map(to:") + ".* begin the region after each change", before("CHANGED")),
    Row("duplicate-transfer", "constant_update", """
        #pragma omp target data map(to : data)
        for (int step = 0; step < 6; step++) {
            if (step) {
                data[1] = 2;
        #pragma omp target update to(data) /* ONCE */
            }
        #pragma omp target map(tofrom : seen)
            seen += data[1];
        }
        return seen != 10;""",
        "send data only the first time$", {"/* ONCE */": "if (step == 1)"}),
    Row("duplicate-transfer", "constant_firstprivate", """
        data[1] = 2;
        /* LOOP */ for (int step = 0; step < 5; step++) {
        #pragma omp target firstprivate(data) map(tofrom : seen)
            seen += data[1];
        }
        return seen != 10;""",
        "drop the firstprivate.*" + quoted("data map(to:"),
        {**before("LOOP"), "firstprivate(data)": ""}),
    Row("duplicate-transfer", "constant_result", """
        #pragma omp target data map(alloc : data)
        {
        #pragma omp target
            for (int i = 0; i < N; i++)
                data[i] = i;
            for (int step = 0; step < 5; step++) {
        #pragma omp target update from(data) /* ONCE */
                seen += data[2];
            }
        }
        return seen != 10;""",
        "fetch data only the first time$", {"/* ONCE */": "if (step == 0)"}),
    Row("round-trip", "only_read", """
        data[1] = 7;
        #pragma omp target map(tofrom : data) map(from : seen)
            seen = data[1];
        return seen != 7;""",
        "use " + quoted("map("), {"map(tofrom : data)": "{0}"}),
    Row("round-trip", "only_read_and_always_sent", """
        #pragma omp target data map(alloc : data)
        for (int step = 0; step < 5; step++) {
            data[1] = step;
        #pragma omp target map(always, tofrom : data) map(tofrom : seen)
            seen += data[1];
        }
        return seen != 10;""",
        "use " + quoted("map("), {"map(always, tofrom : data)": "{0}"}),
    Row("round-trip", "fetched_at_teardown", """
        data[1] = 7;
        #pragma omp target enter data map(to : data)
        #pragma omp target map(from : seen)
            seen = data[1];
        #pragma omp target exit data map(from : data)
        return seen != 7;""",
        "use " + quoted("map("), {"map(from : data)": "{0}"}),
    Row("round-trip", "fetched_by_a_routine", """
        const int host = omp_get_initial_device();
        int *block = omp_target_alloc(sizeof data, 0);
        data[1] = 7;
        omp_target_memcpy(block, data, sizeof data, 0, 0, 0, host);
        #pragma omp target is_device_ptr(block) map(from : seen)
            seen = block[1];
        omp_target_memcpy(data, block, sizeof data, 0, 0, host, 0);
        omp_target_free(block, 0);
        return seen != data[1];""",
        "remove this call", {"omp_target_memcpy(data, block, sizeof data, 0, 0, host, 0);": ""},
        variable=""),
    Row("round-trip", "read_by_the_host_in_between", """
        /* LOOP */ for (int step = 0; step < 5; step++) {
        #pragma omp target map(tofrom : data)
            data[0]++;
            if (step == 4) {
                /* READ */ seen = data[0];
            }
        }
        return seen != 5 || data[0] != 5;""",
        quoted("data map(tofrom:") + ".*" + quoted("update from(") + " wherever the host reads",
        {**before("LOOP"), **before("READ", "target {1}")}),
    Row("round-trip", "updated_both_ways", """
        #pragma omp target data map(to : data)
        for (int step = 0; step < 5; step++) {
        #pragma omp target
            data[0]++;
        #pragma omp target update from(data)
            seen += data[0];
        #pragma omp target update to(data)
        }
        return seen != 15;""",
        r"remove (\w+) from this target update", {"#pragma omp target update to({0})": ""}),
]

LIFETIMES = [
    Row("mapping-leak", "leak", """
        #pragma omp target enter data map(to : data)
        #pragma omp target enter data map(to : data)
        #pragma omp target map(from : seen)
            seen = data[0] + 1;
        /* END */ return seen != 1;""",
        quoted("exit data map("), before("END")),
    Row("mapping-overlap", "overlap", """
        #pragma omp target data map(tofrom : data[0 : 600])
        #pragma omp target map(tofrom : data[400 : 600])
            data[700] = 2;
        return data[700] != 2;""",
        "whole range", {"data[0 : 600]": "data[0 : 1000]"}, alone=()),
    Row("not-present", "released_early", """
        #pragma omp target enter data map(to : data)
        #pragma omp target exit data map(release : data)
        #pragma omp target map(present, to : data) map(from : seen)
            seen = data[0] + 1;
        /* AFTER */ return seen != 1;""",
        "move the release .* after this directive",
        {"#pragma omp target exit data map(release : data)": "",
         **before("AFTER", "target exit data map(release : data)")}, alone=()),
    Row("update-unmapped", "updated_early", """
        data[0] = 2;
        #pragma omp target update to(data)
        #pragma omp target data map(alloc : data)
        {
            /* MAPPED */
        #pragma omp target map(from : seen)
            seen = data[0];
        }
        return seen != 2;""",
        "move this directive after the mapping",
        {"#pragma omp target update to(data)": "", **before("MAPPED", "target update to(data)")}),
    Row("update-unmapped", "never_mapped", """
        /* FIRST */
        #pragma omp target update to(data)
        #pragma omp target map(from : seen)
            seen = 1;
        /* END */ return seen != 1;""",
        quoted("enter data map("),
        {**before("FIRST"), **before("END", "target exit data map(release : data)")}),
]

STALE_ON_DEVICE = """
    #pragma omp target data map(to : data)
    {
        data[10] = 2;
        /* CHANGED */
    #pragma omp target map(to: data) map(from : seen)
        seen = data[10];
    }
    return seen != 2;"""
COPY_BACK_SKIPPED = """
    #pragma omp target enter data map(to : data)
    #pragma omp target map(from : data)
        data[10] = 2;
    /* USE */ seen = data[10];
    #pragma omp target exit data map(release : data)
    return seen != 2;"""

DATA = [
    Row("stale-device-data", "stale_then_updated", STALE_ON_DEVICE, quoted("update to("),
        before("CHANGED")),
    Row("stale-device-data", "stale_then_always", STALE_ON_DEVICE, quoted("map(always"),
        {"map(to: data)": "{0}"}),
    Row("stale-host-data", "read_too_early", """
        #pragma omp target data map(tofrom : data)
        {
        #pragma omp target map(alloc : data)
            data[10] = 2;
            /* USE */ seen = data[10];
        }
        return seen != 2;""",
        quoted("update from("), before("USE")),
    Row("copy-back-skipped", "skipped_then_updated", COPY_BACK_SKIPPED, quoted("update from("),
        before("USE")),
    Row("copy-back-skipped", "skipped_then_always", COPY_BACK_SKIPPED, quoted("map(always"),
        {"map(from : data)": "{0}"}),
    Row("result-discarded", "discarded", """
        #pragma omp target map(to : data)
            for (int i = 0; i < N; i++)
                data[i] = 2;
        return 0;""",
        quoted("map(from:"), {"map(to : data)": "{0}", "return 0": "return data[9] != 2"}),
    Row("uninitialized-device-data", "never_sent", """
        data[0] = 2;
        #pragma omp target map(alloc : data) map(from : seen)
            seen = data[0];
        return seen != 2;""",
        quoted("map(to:"), {"map(alloc : data)": "{0}"}),
    Row("freed-while-mapped", "freed", """
        int *block = calloc(1000, sizeof *block);
        #pragma omp target enter data map(to : block[0 : 1000])
        #pragma omp target map(from : seen)
            seen = block[0] + 1;
        /* FREE */ free(block);
        return seen != 1;""",
        quoted("exit data map("), before("FREE"), variable="block"),
    Row("section-overrun", "short_section", """
        #pragma omp target map(from : data[0 : 990])
            for (int i = 0; i < 1000; i++)
                data[i] = i;
        return data[999] != 999;""",
        "map all that the kernel uses", {"990": "1000"}),
    Row("section-overrun", "section_in_bytes", """
        int *block = calloc(1000, sizeof *block);
        #pragma omp target map(to : block[0 : 1000 * sizeof *block]) map(from : seen)
            seen = block[0] + 1;
        return seen != 1;""",
        "counted in elements", {"1000 * sizeof *block": "1000"}, variable="block"),
    Row("unmapped-pointer", "bare_pointer", """
        int *p = calloc(8, sizeof *p);
        #pragma omp target /* KERNEL */
            p[0] = 1;
        return p[0] != 1;""",
        r"(map\(tofrom: \w+)\[", {"/* KERNEL */": "{0}[0 : 8])"}, variable=""),
    Row("missing-wait", "not_awaited", """
        int result[4] = {0};
        #pragma omp target map(tofrom : result) nowait
            result[0] = 2;
        /* USE */
        if (result[0] != 2)
            seen = 1;
        #pragma omp taskwait
        return seen;""",
        "(taskwait) before the first use", before("USE", "{0}"), variable="result",
        alone=("--check-data=exact",)),
]

POINTERS = [
    Row("unmapped-pointer", "global_pointer", """/*
 * options: --check-data
 */
#include <stdlib.h>
#pragma omp declare target
int *table;
#pragma omp end declare target
int main(void) {
    int *fresh = table = calloc(8, sizeof *fresh), seen = 0;
#pragma omp target data map(to : fresh[0 : 8])
#pragma omp target map(from : seen)
    seen = table[3] + 1;
    return seen != 1;
}""", r"(map\(to: \w+)\[", {"map(to : fresh": "{0}"}, variable="table"),
    Row("host-code-pointer", "function_pointer", """/*
 * options: --check-data
 */
int twice(int x) { return 2 * x; }
/* DECLARE */
int main(void) {
    int (*volatile choice)(int) = twice, (*step)(int) = choice, value = 21;
#pragma omp target map(tofrom : value)
    value = step(value);
    return value != 42;
}""", "(declare target) (indirect)", before("DECLARE", "{0} to(twice) {1}"), variable="step"),
]

BLOCK = """
        int *block = omp_target_alloc(400, 1);
        #pragma omp target device(1) is_device_ptr(block)
            for (int i = 0; i < 100; i++)
                block[i] = 1;
        %s
        return seen != 1;"""
FETCH = "omp_target_memcpy(&seen, block, 4, 0, 0, omp_get_initial_device(), 1);"
FREE = "omp_target_free(block, 1);"

BLOCKS = [
    Row("device-use-after-free", "freed_early", BLOCK % f"{FREE} {FETCH}",
        "move the omp_target_free at .* after the last use", {f"{FREE} {FETCH}": f"{FETCH} {FREE}"},
        variable=""),
    Row("invalid-device-free", "freed_twice", BLOCK % f"{FETCH} {FREE} /* AGAIN */ {FREE}",
        "set the pointer to (NULL)", {"/* AGAIN */": "block = {0};"}, variable=""),
    Row("wrong-device", "freed_elsewhere", BLOCK % f"{FETCH} omp_target_free(block, 0);",
        r"give (\d) as the device number", {"(block, 0)": "(block, {0})"}, variable=""),
    Row("device-memory-leak", "never_freed", BLOCK % f"{FETCH} /* END */",
        r"call (\w+) for it, with device (\d)", {"/* END */": "{0}(block, {1});"}, variable="",
        alone=()),
    Row("device-pointer-on-host", "read_directly", BLOCK % f"seen = block[0]; {FREE}",
        "copy the bytes with omp_target_memcpy", {"seen = block[0];": FETCH}, variable=""),
    Row("section-overrun", "copied_too_much",
        BLOCK % f"omp_target_memcpy(data, block, 1600, 0, 0, -1, 1); seen = data[0]; {FREE}",
        r"keep them within the (\d+) bytes", {"1600": "{0}"}, variable=""),
]

POSTMORTEM = [
    Row("crash", "wild_index", """
        long index = 1L << 44;
        #pragma omp target map(tofrom : data)
            data[index] = 1;
        return data[4] != 1;""",
        "check the kernel's pointers and indices against its map clauses$", {"1L << 44": "4"},
        variable="", alone=CHECKED),
    Row("hang", "flag_stays_on_the_device", """
        while (!seen) {
        #pragma omp target map(to : seen)
            seen = 1;
            usleep(10000);
        }
        return 0;""",
        "condition is copied back", {"map(to : seen)": "map(tofrom : seen)"}, variable="",
        alone=("--timeout", "1")),
]

CLOSED_EARLY = """/*
 * library: dlopen
 */
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>
#ifdef LIB
void *work(void *pipes)
{
	const int tell = ((int *)pipes)[1], wait = ((int *)pipes)[2];
#pragma omp target
	{ char byte = 0; write(tell, &byte, 1); read(wait, &byte, 1); }
	return pipes;
}
#else
int main(int argc, char **argv)
{
	static int pipes[4];
	void *library = dlopen(argv[1], RTLD_NOW), *result;
	pthread_t thread;
	char byte;
#pragma omp target
	;
	pipe(pipes), pipe(pipes + 2);
	pthread_create(&thread, NULL, dlsym(library, "work"), pipes);
	read(pipes[0], &byte, 1);
	dlclose(library);
	write(pipes[3], &byte, 1);
	pthread_join(thread, &result);
	return result != pipes;
}
#endif
"""

ON_A_GPU = """/* For --offload-arch=%s */
%s
int main(void)
{
	int value = 1;
#pragma omp target map(to : value)
	value++;
	return 0;
}
"""
UNIFIED = "#pragma omp requires unified_shared_memory"

GLOBALS = [
    Row("pending-globals-race", "first_launch", CASES / "globals/update_races_first_launch.cpp",
        "with a join", {"#ifdef FIX": "#if 1", "#ifndef FIX": "#if 0"}, variable="scale"),
    Row("transfer-race", "copy_during_a_kernel", """
        int started[2], copied[2];
        char byte = 0;
        pipe(started), pipe(copied);
        const int tell = started[1], wait = copied[0];
        #pragma omp target data map(to : data)
        #pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 0) {
        #pragma omp target map(to : data) map(from : seen)
            { char own = 0; write(tell, &own, 1); read(wait, &own, 1); seen = data[0] + 1; }
            /* DONE */
        } else {
            read(started[0], &byte, 1); /* WAIT */
        #pragma omp target update to(data)
            write(copied[1], &byte, 1);
        }
        return seen != 1;""",
        "order the two with .* a (barrier)",
        {"read(wait, &own, 1);": "", "/* DONE */": "", "/* WAIT */": "",
         "} else {": "}\n#pragma omp {0}\nif (omp_get_thread_num() == 1) {",
         "if (omp_get_thread_num() == 0)": "{ if (omp_get_thread_num() == 0)", "return": "} return"}),
    Row("use-after-unregister", "closed_early", CLOSED_EARLY, r"open it with (\w+)",
        {"RTLD_NOW": "RTLD_NOW | {0}"}, variable=""),
    Row("global-missing", "archive", CASES / "globals/archive_without_device_code.c",
        "link the (object) file itself", {"library: archive": "library: {0}"}, variable="level"),
    Row("global-unreachable", "static_global", CASES / "globals/static_global.c",
        r"remove `(\w+)`", {"\n{0}\n": "\n"}, variable="count"),
    Row("global-unreachable", "global_of_a_library", CASES / "globals/global_of_shared_library.c",
        "link both into one binary", {"library: linked": "library: object"}, variable="level"),
    Row("host-fallback", "other_gpu", ON_A_GPU % ("sm_80", ""), r"rebuild with (\S+)",
        {"--offload-arch=sm_80": "{0}"}, variable="", needs_cuda=True),
]

UPDATES = [
    Row("miscompiled-update", "plain_subscript", """
        int cube[2][2][4] = {0};
        #pragma omp target data map(to : cube)
        {
        #pragma omp target
            cube[1][1][2] = 5;
        #pragma omp target update from(cube[1][0:2][1:2])
        }
        return cube[1][1][2] != 5;""",
        r"as in \[k(:1)\]", {"cube[1][0:2]": "cube[1{0}][0:2]"}, variable="cube"),
]

REQUIRES = [
    Row("requires-mismatch", "two_units", CASES / "requires/two_units.c", "put `(.*)` in every file",
        {"#ifdef LIB": "{0}\n#ifdef LIB", "defined LIB || defined FIX": "0"}, variable=""),
    Row("requires-late", "late_library", CASES / "requires/late_library.c",
        "put `(.*)` in the program", {"#include <dlfcn.h>": "{0}\n#include <dlfcn.h>"}, variable=""),
    Row("requires-unsupported", "no_pageable_access", ON_A_GPU % ("sm_90", UNIFIED),
        "drop the clause", {UNIFIED: ""}, variable="", needs_cuda=True),
]

OBSERVED = [
    Row("runtime-deviation", "constant", """/*
 * options: --observe
 * env: TMPDIR=.
 */
const int data[] = {1, 3};
int main(int count, char **arguments)
{
    int seen = 0;
#pragma omp target map(from : seen)
    seen = data[count];
    return seen != 3;
}""",
        "add " + quoted("map("), {"map(from : seen)": "map(from : seen) {0}"}),
]

ROWS = [*TRANSFERS, *LIFETIMES, *DATA, *POINTERS, *BLOCKS, *POSTMORTEM, *GLOBALS, *UPDATES, *REQUIRES,
        *OBSERVED]
