AC_PREREQ([2.69])
AC_INIT([offtrace], [0.1.0])
AC_CONFIG_SRCDIR([tracepoints/events.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
m4_pattern_forbid([^PKG_(PROG|CHECK)], [pkg.m4 is missing: install the package pkgconf])

## What is missing is collected, by Debian's package names, and reported all at once.

missing_to_build=
missing_to_record=
missing_to_test=

dnl MISSING(build | record | test, PACKAGE)
m4_define([MISSING], [AS_VAR_APPEND([missing_to_$1], [" $2"])])

dnl NEED_MODULE(VARIABLE, PKG-CONFIG MODULE, PURPOSE, PACKAGE)
AC_DEFUN([NEED_MODULE], [PKG_CHECK_MODULES([$1], [$2], [], [MISSING([$3], [$4])])])

dnl NEED_LIBRARY(VARIABLE, HEADER, LIBRARY, FUNCTION, PACKAGE), for one without a pkg-config module
AC_DEFUN([NEED_LIBRARY], [
	AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$3], [$4], [AC_SUBST([$1_LIBS], [-l$3])])])
	AS_IF([test -z "$$1_LIBS"], [MISSING([build], [$5])])])

dnl NEED_PROGRAM(PROGRAM, PURPOSE, PACKAGE)
AC_DEFUN([NEED_PROGRAM], [
	AC_MSG_CHECKING([for $1])
	AS_IF([command -v "$1" >/dev/null], [AC_MSG_RESULT([yes])],
	      [AC_MSG_RESULT([no]); MISSING([$2], [$3])])])

## Tools

AC_CHECK_PROGS([any_compiler], [gcc cc clang])
AS_IF([test -z "$CC$any_compiler"],
      [AC_MSG_ERROR([no C compiler. On Debian: apt-get install gcc libc6-dev make])])
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AS
AM_PROG_AR
AC_PROG_LN_S
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([no pkg-config. On Debian: apt-get install pkgconf])])
AS_CASE([$host], [x86_64-*-linux*], [], [AC_MSG_ERROR([offtrace runs on x86-64 Linux, not $host])])

## Libraries

NEED_MODULE([LTTNG_UST], [lttng-ust >= 2.13], [build], [liblttng-ust-dev])
NEED_MODULE([LTTNG_CTL], [lttng-ctl >= 2.13], [build], [liblttng-ctl-dev])
NEED_MODULE([BABELTRACE], [babeltrace2 >= 2.0], [build], [libbabeltrace2-dev])
NEED_MODULE([GLIB], [glib-2.0 >= 2.68], [build], [libglib2.0-dev])
NEED_MODULE([JANSSON], [jansson], [build], [libjansson-dev])
NEED_MODULE([ELF], [libelf], [build], [libelf-dev])
NEED_MODULE([DW], [libdw], [build], [libdw-dev])
NEED_MODULE([FFI], [libffi], [build], [libffi-dev])
NEED_MODULE([XXHASH], [libxxhash], [build], [libxxhash-dev])
NEED_LIBRARY([IBERTY], [libiberty/demangle.h], [iberty], [cplus_demangle], [libiberty-dev])
NEED_LIBRARY([ZYDIS], [Zydis/Zydis.h], [Zydis], [ZydisDecoderDecodeFull], [libzydis-dev])
AC_CHECK_HEADER([valgrind/memcheck.h], [], [MISSING([build], [valgrind])])

dnl Before glibc 2.34 these are libraries of their own.
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([shm_open], [rt])

AS_IF([test -n "$missing_to_build"],
      [AC_MSG_ERROR([libraries are missing or too old. On Debian: apt-get install$missing_to_build
Elsewhere, install the development packages of the same libraries, or use the bundle: see doc/install.md])])

dnl Both came with LTTng 2.15.
users_cppflags=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $LTTNG_CTL_CFLAGS"
AC_CHECK_DECLS([lttng_session_descriptor_set_trace_format, lttng_channel_set_watchdog_timer_interval],
	       [], [], [#include <lttng/lttng.h>])
CPPFLAGS=$users_cppflags

NEED_PROGRAM([lttng-sessiond], [record], [lttng-tools])

## CUDA

AC_ARG_WITH([cuda],
	[AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
		[build the CUDA plugin with DIR/include/cuda.h
		 @<:@default: if it is in $CUDA_HOME, /usr/local/cuda or /usr@:>@])],
	[], [with_cuda=if_found])
AS_CASE([$with_cuda],
	[no], [cuda_folders=],
	[yes | if_found], [cuda_folders="$CUDA_HOME /usr/local/cuda /usr"],
	[cuda_folders=$with_cuda])

AC_MSG_CHECKING([for the CUDA toolkit])
CUDA_HOME=
for folder in $cuda_folders; do
	AS_IF([test -f "$folder/include/cuda.h"], [CUDA_HOME=$(cd "$folder" && pwd); break])
done
AC_MSG_RESULT([${CUDA_HOME:-no}])

cuda_summary="no, so programs cannot use a GPU (--with-cuda=DIR names the CUDA toolkit)"
AS_IF([test -n "$CUDA_HOME"],
      [CUDA_CFLAGS="-idirafter $CUDA_HOME/include"; cuda_summary="yes, with $CUDA_HOME"],
      [test "$with_cuda" != no && test "$with_cuda" != if_found],
      [AC_MSG_ERROR([no include/cuda.h in: $cuda_folders. Install NVIDIA's CUDA toolkit
(on Debian: nvidia-cuda-dev, from non-free), or configure --without-cuda])])
AC_SUBST([CUDA_HOME])
AC_SUBST([CUDA_CFLAGS])
AM_CONDITIONAL([WITH_CUDA], [test -n "$CUDA_HOME"])

## Warnings

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make every warning an error])],
	      [], [enable_werror=no])

WARNING_CFLAGS=
users_cflags=$CFLAGS
for flag in -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	    -Wwrite-strings -Wvla -Wold-style-definition -Wduplicated-cond -Wimplicit-fallthrough; do
	AC_MSG_CHECKING([whether $CC accepts $flag])
	CFLAGS="$users_cflags -Werror $flag"
	AC_COMPILE_IFELSE([AC_LANG_SOURCE([extern int declared;])],
			  [AC_MSG_RESULT([yes]); AS_VAR_APPEND([WARNING_CFLAGS], [" $flag"])],
			  [AC_MSG_RESULT([no])])
done
CFLAGS=$users_cflags
AS_IF([test "$enable_werror" = yes], [AS_VAR_APPEND([WARNING_CFLAGS], [" -Werror"])])
AC_SUBST([WARNING_CFLAGS])

## Sanitizers

AC_ARG_ENABLE([sanitizer],
	[AS_HELP_STRING([--enable-sanitizer=LIST],
		[build with GCC's -fsanitize=LIST: address,undefined or thread])],
	[], [enable_sanitizer=no])
AS_IF([test "$enable_sanitizer" != no], [
	CFLAGS="$CFLAGS -fsanitize=$enable_sanitizer -fno-sanitize-recover=all -fno-omit-frame-pointer"
	AC_LINK_IFELSE([AC_LANG_PROGRAM], [],
		       [AC_MSG_ERROR([$CC cannot build with -fsanitize=$enable_sanitizer; try
--enable-sanitizer=address,undefined or --enable-sanitizer=thread])])])

# The tests' programs are not instrumented, so the tests preload this into them.
AS_CASE([$enable_sanitizer],
	[*address*], [SANITIZER_LIBRARY=$($CC -print-file-name=libasan.so)],
	[*thread*], [SANITIZER_LIBRARY=$($CC -print-file-name=libtsan.so)])
AC_SUBST([SANITIZER_LIBRARY])

## Tests

AC_ARG_WITH([llvm-runtimes],
	[AS_HELP_STRING([--with-llvm-runtimes=DIR],
		[where the tests unpack LLVM's OpenMP runtimes @<:@default: llvm, in the build folder@:>@])],
	[], [with_llvm_runtimes=llvm])
AC_SUBST([LLVM_RUNTIMES], [$(realpath -ms "$with_llvm_runtimes")])

NEED_MODULE([CMOCKA], [cmocka], [test], [libcmocka-dev])
for version in 14 16 19 22; do
	NEED_PROGRAM([clang-$version], [test], [clang-$version])
	NEED_PROGRAM([clang-check-$version], [test], [clang-tools-$version])
done
NEED_PROGRAM([llvm-config-22], [test], [llvm-22])
NEED_PROGRAM([flang-new-19], [test], [flang-19])
NEED_PROGRAM([flang-22], [test], [flang-22])
NEED_PROGRAM([babeltrace2], [test], [babeltrace2])
NEED_PROGRAM([mpiexec.mpich], [test], [mpich])
NEED_PROGRAM([ip], [test], [iproute2])
NEED_PROGRAM([chromium], [test], [chromium])
NEED_PROGRAM([patchelf], [test], [patchelf])
NEED_PROGRAM([groff], [test], [groff-base])
PKG_CHECK_EXISTS([bash-completion], [], [MISSING([test], [bash-completion])])

AC_ARG_VAR([PYTHON], [the Python 3 that runs the tests and the benchmark])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])
AS_IF(["$PYTHON" -c 'import pytest' 2>/dev/null], [], [MISSING([test], [python3-pytest])])
AS_IF(["$PYTHON" -c 'import xdist' 2>/dev/null], [PYTEST_JOBS="-n auto --maxprocesses 8"])
AC_SUBST([PYTEST_JOBS])
AC_SUBST([MISSING_TO_TEST], [$missing_to_record$missing_to_test])

## Output

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

readiness() {
	AS_IF([test -z "$1"], [echo ready], [echo "first apt-get install$1"])
}
cat <<SUMMARY

$PACKAGE_STRING
  prefix               $prefix
  compiler             $CC $CFLAGS
  warnings are errors  $enable_werror
  sanitizer            $enable_sanitizer
  CUDA plugin          $cuda_summary
  recording            $(readiness "$missing_to_record")
  make check           $(readiness "$MISSING_TO_TEST")
SUMMARY

AS_IF([test -z "$CUDA_HOME" && test "$with_cuda" != no], [AC_MSG_WARN([no CUDA toolkit was found.
*** This build has NO GPU SUPPORT: a program for an NVIDIA GPU will run on the host.
*** Give --with-cuda=DIR, where DIR/include/cuda.h is; or --without-cuda if that is what you want.])])
