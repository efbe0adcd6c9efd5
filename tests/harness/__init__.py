"""What the tests share: the staged product, compilers, ways to run a program, and reports."""
from .build import (BABELTRACE_PLUGINS, BUILD, CUDA, DATA_FOLDER, MAN_PAGE, OFFTRACE, PREFIX,
                    RUNTIME, RUNTIME_FOLDER, SOURCE, TESTS, llvm_folder, make)
from .compilers import (CLANGS, HOST, PLAIN, SM_90, compile_archive, compile_library,
                        compile_object, compile_program, omp_include, source)
from .process import Result, environment, run, started, wait_until
from .product import (Recording, Report, babeltrace, offtrace, read_report, record, run_exec,
                      run_on_llvm)
