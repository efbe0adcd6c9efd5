"""A strided update copies exactly its elements, or the report says that the compiler prevents it."""
import functools

import pytest

from harness import compile_program, record, source

ALWAYS, NEVER = range(14, 100), ()
# A section; the elements of `memory`, by their index, that it names; the compilers that spoil it.
SECTIONS = [
    ("a[1:3:3]", "1 4 7", NEVER),
    ("p[1:3:3]", "1 4 7", NEVER),
    ("a[1:two:three]", "1 4", range(14, 23)),
    ("m[1:2:2]", "4 5 6 7 12 13 14 15", NEVER),
    ("m[1:2:2][1:2]", "5 6 13 14", NEVER),
    ("m[1:2][1:two]", "5 6 9 10", NEVER),
    ("m[1:2:two][0:1]", "4 12", range(14, 23)),
    ("m[0:2:two][1:2:2]", "1 3 9 11", NEVER),
    ("text[1:2][2:3]", "18 19 20 34 35 36", NEVER),
    ("text[two - 1:2][2:1]", "18 34", NEVER),
    ("c[1][0:2][1:2]", "9 10 13 14", ALWAYS),
    ("c[1:1][0:2][1:2]", "9 10 13 14", NEVER),
    ("c[0][0:2][1:2]", "1 2 5 6", NEVER),
    ("rows[1][1:2:2]", "5 7", NEVER),
]
PROGRAM = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int a[16], m[4][4], c[2][2][4], *p = a, *rows[] = {m[0], m[1]};
char text[4][16];
#define TRY(number, array, ...) if (atoi(arguments[1]) == number) { \\
    memset(array, 1, sizeof(array)); \\
    _Pragma(STRING(omp target enter data map(to: __VA_ARGS__))) \\
    memset(array, 0, sizeof(array));
#define SHOW(array, type) for (size_t i = 0; i < sizeof(array) / sizeof(type); i++) \\
    if (((type *)array)[i]) printf("%zu ", i); }
#define STRING(...) #__VA_ARGS__
int main(int count, char **arguments) {
    const int two = count, three = count + 1;
BODY
}
"""


@functools.cache
def program(clang):
    body = ""
    for number, (section, _, _) in enumerate(SECTIONS):
        name = section.partition("[")[0]
        array = {"p": "a", "rows": "m"}.get(name, name)
        mapped = "rows[1][0:4]" if name == "rows" else array
        body += (f"TRY({number}, {array}, {mapped})\n#pragma omp target update from({section})\n"
                 f"SHOW({array}, {'char' if array == 'text' else 'int'})\n")
    return compile_program(source(PROGRAM.replace("BODY", body)), clang=clang)


@pytest.mark.clang(14, 17, 18, 19, 20, 21, 22, 23)
def test_sections(clang):
    recording = record("sh", "-c", f'for n in $(seq 0 {len(SECTIONS) - 1}); do "$0" $n; echo; done',
                       program(clang))
    named = [part["variable"].replace(" ", "") for finding in recording.report.findings("miscompiled-update")
             for part in finding["parts"] or [finding]]
    spoilt = [section for section, _, compilers in SECTIONS if clang in compilers]
    assert sorted(named) == sorted(spoilt)
    for (section, elements, _), line in zip(SECTIONS, recording.stdout.splitlines(), strict=True):
        assert (line.strip() == elements) == (section not in spoilt), f"{section}: {line}"
    assert recording.stderr.count("is not copied as written") == len(spoilt)
