#include "src/trace/failure.h"

gboolean fail_with(GError **error, const char *format, ...)
{
	GQuark domain = g_quark_from_static_string("offtrace");
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(domain, 0, format, arguments));
	va_end(arguments);
	return FALSE;
}
