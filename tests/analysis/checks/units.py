"""Translation units that do or do not require unified shared memory."""
from pathlib import Path
from typing import Any

from harness import PLAIN, compile_object, source

DIRECTIVE = "#pragma omp requires unified_shared_memory"
KERNEL_LINE = 4


def unit(name: str, requires: bool, **options: Any) -> Path:
    """NAME.c, compiled. It has `int NAME(void)`, which runs a kernel and returns 0."""
    return compile_object(source(f"""
        {DIRECTIVE if requires else "/* silent */"}
        int {name}(void) {{
            int value = 1;
        #pragma omp target map(value)
            value = 0;
            return value;
        }}""", f"{name}.c"), **options)


def caller(*names: str) -> Path:
    """A main() without offload code that calls these, then `work` of each library in argv."""
    return compile_object(source(f"""
        #include <dlfcn.h>
        {"".join(f"int {name}(void);" for name in names)}
        int main(int argc, char **argv) {{
            int status = {"|".join(f"{name}()" for name in names)};
            for (int i = 1; i < argc; i++)
                status |= ((int (*)(void))dlsym(dlopen(argv[i], RTLD_NOW), "work"))();
            return status;
        }}"""), target=PLAIN)
