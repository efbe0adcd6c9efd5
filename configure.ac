AC_PREREQ([2.69])
AC_INIT([offtrace], [0.1.0])
AC_CONFIG_SRCDIR([tracepoints/events.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

## Tools

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AS
AM_PROG_AR
AC_PROG_LN_S
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

## Libraries

PKG_CHECK_MODULES([LTTNG_UST], [lttng-ust >= 2.13])
PKG_CHECK_MODULES([LTTNG_CTL], [lttng-ctl >= 2.13])
PKG_CHECK_MODULES([BABELTRACE], [babeltrace2 >= 2.0])
PKG_CHECK_MODULES([GLIB], [glib-2.0])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([DW], [libdw])
PKG_CHECK_MODULES([FFI], [libffi])
PKG_CHECK_MODULES([XXHASH], [libxxhash])
PKG_CHECK_MODULES([CMOCKA], [cmocka])
AC_SUBST([IBERTY_LIBS], [-liberty])

AC_SUBST([PYTHON], [/usr/bin/python3])
AC_SUBST([LLVM_RUNTIMES], [$PWD/llvm])
AC_SUBST([CUDA_HOME], [/usr/local/cuda])
AC_SUBST([CUDA_CFLAGS], ["-isystem /usr/local/cuda/include"])
AM_CONDITIONAL([WITH_CUDA], [test -f /usr/local/cuda/include/cuda.h])

AC_SUBST([WARNING_CFLAGS], ["-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wwrite-strings -Wvla"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
