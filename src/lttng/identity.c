#include "src/lttng/identity.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/trace/failure.h"

/*
 * Ids that no account has. Each way has its own, since a daemon leaves a file in /dev/shm that is
 * named after the id that it sees and owned by the id that it has.
 */
#define ID_IN_NAMESPACE 65533
#define ID_WITHOUT_NAMESPACE 65532

static gboolean write_setting(const char *path, const char *text)
{
	return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0, NULL);
}

static gboolean enter_namespace(uid_t seen_as)
{
	g_autofree char *users = g_strdup_printf("%u %u 1", seen_as, getuid());
	g_autofree char *groups = g_strdup_printf("%u %u 1", ID_IN_NAMESPACE, getgid());

	return unshare(CLONE_NEWUSER) == 0 && write_setting("/proc/self/setgroups", "deny") &&
	       write_setting("/proc/self/uid_map", users) &&
	       write_setting("/proc/self/gid_map", groups);
}

static gboolean keep_capability(int capability)
{
	return prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) == 0;
}

/* Most containers forbid namespaces. The daemon must still use root's folders, and signal it. */
static gboolean leave_root(void)
{
	const uid_t id = ID_WITHOUT_NAMESPACE;
	const __u32 kept = CAP_TO_MASK(CAP_DAC_OVERRIDE) | CAP_TO_MASK(CAP_KILL);
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{kept, kept, kept}};

	return prctl(PR_SET_KEEPCAPS, 1) == 0 && setgroups(0, NULL) == 0 && setgid(id) == 0 &&
	       setuid(id) == 0 && syscall(SYS_capset, &header, sets) == 0 &&
	       keep_capability(CAP_DAC_OVERRIDE) && keep_capability(CAP_KILL);
}

static gboolean in_tracing_group(void)
{
	const struct group *tracing = getgrnam("tracing");

	return tracing && (getgid() == tracing->gr_gid || group_member(tracing->gr_gid));
}

gboolean identity_become_ordinary(GError **error)
{
	if (getuid() != 0) {
		/* Failure matters only beside a system daemon, and then lttng-sessiond says so. */
		if (in_tracing_group())
			enter_namespace(getuid());
		return TRUE;
	}
	if (enter_namespace(ID_IN_NAMESPACE) || leave_root())
		return TRUE;
	return fail_with(
		error,
		"cannot give up root for a private LTTng daemon: %s; run as an ordinary user",
		g_strerror(errno));
}
