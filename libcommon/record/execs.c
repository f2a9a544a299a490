#include "record/execs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/memory.h"
#include "os/proc.h"

constexpr size_t NAMED_OBSTACLES = 5;

struct rec_image *
rec_execs_add_image(struct rec_execs *execs, const char *path)
{
	struct rec_image *const image = allocate(1, sizeof(*image));

	image->path = format_string("%s", path);
	vec_push(&execs->images, image);
	return image;
}

/* Whether an entry of a thread's in /proc leads to a file. */
static bool
leads_to(uint32_t tid, const char *entry, const char *path)
{
	AUTO_FREE char *const link = proc_path((pid_t)tid, entry);
	struct stat linked;
	struct stat other;

	return stat(link, &linked) == 0 && stat(path, &other) == 0 &&
		linked.st_dev == other.st_dev && linked.st_ino == other.st_ino;
}

/* Under QEMU it would not. */
static bool
gains_privileges(const char *path)
{
	struct stat info;

	return (stat(path, &info) == 0 &&
		       ((info.st_mode & S_ISUID && info.st_uid != geteuid()) ||
			       (info.st_mode & S_ISGID && info.st_gid != getegid()))) ||
		(geteuid() != 0 && getxattr(path, "security.capability", nullptr, 0) > 0);
}

static bool
refuse(struct report *report, const char *name, const char *reason)
{
	report_add(report, STATUS_FAILED, "%s: %s", name, reason);
	return false;
}

static bool
prepare(struct rec_execs *execs, uint32_t tid, const char *const strings[3], int shared_fd,
	struct rec_launch *launch, struct report *report)
{
	const char *const name = strings[1];

	if (strings[0][0] == '\0')
		return refuse(report, name, "has no path");
	if (shared_fd < 0 || !leads_to(tid, "root", "/") ||
		!leads_to(tid, "ns/mnt", "/proc/self/ns/mnt"))
		return refuse(report, name,
			"was started as another user, with other mounts, or under a limit on memory");
	return rec_launch_prepare(execs->launcher, strings[0], name, strings[2], launch, report) &&
		(!gains_privileges(launch->path) ||
			refuse(report, launch->path, "is setuid, setgid or has capabilities"));
}

size_t
rec_execs_find(struct rec_execs *execs, uint32_t tid, const struct rec_image *current, char *text,
	size_t length, int shared_fd, struct rec_exec *exec)
{
	AUTO_BUFFER struct buffer request = {};
	AUTO_BUFFER struct buffer command = {};
	struct rec_launch launch = {};
	struct report report = {};
	const char *strings[3]; /* the real path, the name and argv[0] */

	buffer_add(&request, (struct text){ text, (size_t)min_u64(length, REC_REQUEST_TEXT) });
	length = request.length;
	buffer_fill(&request, '\0', countof(strings));
	for (size_t i = 0, at = 0; i < countof(strings); at += strlen(strings[i++]) + 1)
		strings[i] = request.bytes + at;

	const size_t start = (size_t)(strings[2] - request.bytes);

	rec_exec_free(exec);
	buffer_add(&exec->words,
		start < length ? (struct text){ strings[2], length - start } :
				 (struct text){ strings[1], strlen(strings[1]) + 1 });
	/* To the plugin, /proc/self/exe is QEMU. */
	if (current != nullptr && leads_to(tid, "exe", strings[0]))
		strings[0] = current->path;
	if (prepare(execs, tid, strings, shared_fd, &launch, &report)) {
		exec->image = rec_execs_add_image(execs, launch.path);
		rec_launch_command(execs->launcher, &launch, shared_fd, &command);
		command.length = (size_t)min_u64(command.length, REC_REQUEST_TEXT - 1);
		*(char *)mempcpy(text, command.bytes, command.length) = '\0';
	} else {
		exec->obstacle = format_string("%.*s", TEXT_FORMAT(report_last(&report)));
	}
	rec_launch_free(&launch);
	report_free(&report);
	return command.length;
}

void
rec_execs_note_unfollowed(struct rec_execs *execs, const struct rec_exec *exec)
{
	const char *const obstacle = exec->obstacle != nullptr ? exec->obstacle :
								 "QEMU could not be started";

	execs->unfollowed++;
	if (execs->obstacle_count > NAMED_OBSTACLES ||
		(execs->obstacle_count > 0 &&
			memmem(execs->obstacles.bytes, execs->obstacles.length, obstacle,
				strlen(obstacle)) != nullptr))
		return;
	buffer_printf(&execs->obstacles, "; %s",
		execs->obstacle_count++ < NAMED_OBSTACLES ? obstacle : "...");
}

void
rec_exec_free(struct rec_exec *exec)
{
	buffer_free(&exec->words);
	free(exec->obstacle);
	*exec = (struct rec_exec){};
}

void
rec_execs_close(struct rec_execs *execs, struct rec_timeline *timeline, struct report *report)
{
	if (execs->unfollowed > 0) {
		AUTO_FREE char *const what = format_string(
			"%" PRIu64 " program%s that ran outside QEMU%.*s", execs->unfollowed,
			plural(execs->unfollowed), TEXT_FORMAT(execs->obstacles));

		rec_timeline_omit(timeline, false, text_of(what), report);
	}
	for (size_t i = 0; i < execs->images.count; i++) {
		free(execs->images.at[i]->path);
		free(execs->images.at[i]);
	}
	free((void *)execs->images.at);
	buffer_free(&execs->obstacles);
}
