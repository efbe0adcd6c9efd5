"""Every program in tests/cases: a fault gets its finding, and a correct program gets no alarm."""
from harness import TESTS, record
from harness.cases import Case

CASES = [Case(path) for path in sorted(TESTS.glob("cases/*/*")) if path.suffix in (".c", ".cpp")]


def pytest_generate_tests(metafunc):
    chosen = metafunc.config.getoption("--clang") or []
    cases = [case for case in CASES if case.expected or metafunc.function is test_correct]
    table = [(case, clang) for case in cases for clang in case.compilers(chosen)]
    ids = [f"{case.path.parent.name}/{case.path.name}-clang{clang}" for case, clang in table]
    metafunc.parametrize("case, clang", table, ids=ids)


def reports(case, command, status):
    for _ in range(case.runs):
        yield record(*command, options=case.words("options"), env=case.env, status=status,
                     on_device=False).report


def test_faulty(case, clang):
    for report in reports(case, case.build(clang, fixed=False), status=None):
        case.assert_faulty(report)


def test_correct(case, clang):
    for report in reports(case, case.build(clang, fixed=bool(case.expected)), status=0):
        case.assert_correct(report)
