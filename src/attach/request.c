#include "attach/request.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/attach-protocol.h"
#include "base/macro.h"
#include "base/maps.h"
#include "base/settings.h"

enum {
	SEND_PATIENCE_SECONDS = 5
};

struct request {
	GString *tools;
	GString *environment;
	int files[ATTACH_PASSED_FILES_MAX];
	size_t file_count;
};

char **attach_inherited_variables(void)
{
	g_auto(GStrv) all = g_get_environ();
	GPtrArray *chosen = g_ptr_array_new();

	all = g_environ_unsetenv(all, setting_name(SETTING_LIBRARY));
	all = g_environ_unsetenv(all, setting_name(SETTING_TOOL_LIBRARIES));
	for (char **entry = all; *entry; entry++) {
		if (starts_with(*entry, "ROCP"))
			g_ptr_array_add(chosen, g_strdup(*entry));
	}
	g_ptr_array_add(chosen, NULL);
	return (char **)g_ptr_array_free(chosen, FALSE);
}

void request_free(struct request *request)
{
	while (request->file_count)
		close(request->files[--request->file_count]);
	g_string_free(request->tools, TRUE);
	g_string_free(request->environment, TRUE);
	g_free(request);
}

/* Returns 0, or an errno. */
static int stat_in_target(const struct attach_target *target, const char *path, struct stat *status)
{
	g_autofree char *inside = g_strdup_printf("/proc/%d/root%s", target->thread, path);

	if (stat(inside, status) != 0)
		return errno;
	return S_ISREG(status->st_mode) ? 0 : EISDIR;
}

/* The target lives among other files than ours, so it gets the file itself. */
static bool add_open_file(struct request *request, const char *path)
{
	int fd = request->file_count < ATTACH_PASSED_FILES_MAX ? open(path, O_RDONLY | O_CLOEXEC)
							       : -1;

	if (fd < 0)
		return false;
	g_string_append_printf(request->tools, "%c%zu", ATTACH_PASSED_FILE, request->file_count);
	request->files[request->file_count++] = fd;
	return true;
}

static bool add_path(struct request *request, const char *path, const struct attach_order *order,
		     const struct attach_target *target, GError **error)
{
	struct stat ours;
	struct stat theirs;
	bool we_have_it = stat(path, &ours) == 0 && S_ISREG(ours.st_mode);
	int problem = stat_in_target(target, path, &theirs);

	if (!problem && we_have_it && order->tools_are_ours &&
	    (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino))
		problem = ESTALE;
	/* Where we may not look, the target will say. */
	if (!problem || problem == EACCES) {
		g_string_append(request->tools, path);
		return true;
	}
	return (we_have_it && add_open_file(request, path)) ||
	       attach_fail(error, BAD_ARGUMENT,
			   "the tool %s is no library file for process %d: %s; check the path",
			   path, target->pid, g_strerror(problem));
}

struct default_search {
	const struct attach_target *target;
	char *path;
};

static bool find_default_tool(const struct mapping *mapping, void *data)
{
	struct default_search *search = data;
	g_autofree char *folder = NULL;
	g_autofree char *path = NULL;
	struct stat status;

	if (!mapping->executable || !starts_with(path_basename(mapping->path), "librocprofiler-"))
		return false;
	folder = g_path_get_dirname(mapping->path);
	path = g_build_filename(folder, "rocprofiler-sdk", ATTACH_DEFAULT_TOOL, NULL);
	if (stat_in_target(search->target, path, &status) == 0)
		search->path = g_steal_pointer(&path);
	return search->path != NULL;
}

static bool add_tool(struct request *request, struct span item, const struct attach_order *order,
		     const struct attach_target *target, GError **error)
{
	g_autofree char *name = g_strndup(item.text, item.length);
	struct default_search search = { target, NULL };
	g_autofree char *path = NULL;

	if (request->tools->len)
		g_string_append_c(request->tools, ':');
	if (streq(name, ATTACH_DEFAULT_TOOL))
		maps_walk(target->thread, find_default_tool, &search);
	/* A relative path is the user's, and the target's working folder is another. */
	if (name[0] != '/' && (strchr(name, '/') || g_file_test(name, G_FILE_TEST_IS_REGULAR)))
		path = g_canonicalize_filename(name, NULL);
	if (search.path) {
		g_free(path);
		path = search.path;
	}
	if (path || name[0] == '/')
		return add_path(request, path ? path : name, order, target, error);
	g_string_append(request->tools, name);
	return true;
}

static GString *environment_buffer(char **variables)
{
	uint32_t count = 0;
	GString *buffer = g_string_new_len((const char *)&count, sizeof(count));

	for (; variables && *variables; variables++) {
		const char *equals = strchr(*variables, '=');
		size_t start = buffer->len;

		if (!equals)
			continue;
		g_string_append_len(buffer, *variables, (gssize)strlen(*variables) + 1);
		buffer->str[start + (equals - *variables)] = '\0';
		count++;
	}
	return g_string_overwrite_len(buffer, 0, (const char *)&count, sizeof(count));
}

static bool add_tools(struct request *request, const struct attach_order *order,
		      const struct attach_target *target, GError **error)
{
	struct span list = span_trim(span_of(order->tools));
	struct span item;

	while (span_next_item(&list, ":", &item)) {
		if (!add_tool(request, item, order, target, error))
			return false;
	}
	if (!request->tools->len)
		return attach_fail(error, BAD_ARGUMENT, "no tool is named for process %d",
				   target->pid);
	if (request->tools->len >= ATTACH_TOOLS_MAX ||
	    request->environment->len > ATTACH_ENVIRONMENT_MAX)
		return attach_fail(
			error, BAD_ARGUMENT,
			"the tools' names may take %d KiB and their variables %d MiB; shorten them",
			ATTACH_TOOLS_MAX >> 10, ATTACH_ENVIRONMENT_MAX >> 20);
	return true;
}

struct request *request_new(const struct attach_order *order, const struct attach_target *target,
			    GError **error)
{
	struct request *request = g_new0(struct request, 1);

	request->tools = g_string_new(NULL);
	request->environment = environment_buffer(order->variables);
	if (add_tools(request, order, target, error))
		return request;
	request_free(request);
	return NULL;
}

void request_send(const struct request *request, const struct connection *connection)
{
	const struct attach_request header = {
		.magic = ATTACH_MAGIC,
		.tools_size = (uint32_t)request->tools->len + 1,
		.environment_size = (uint32_t)request->environment->len,
		.secret = connection->secret,
	};
	const struct timeval patience = { .tv_sec = SEND_PATIENCE_SECONDS };
	const size_t files_size = request->file_count * sizeof(int);
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(request->files))] = { 0 };
	g_autoptr(GString) bytes = g_string_new_len((const char *)&header, sizeof(header));
	struct iovec rest;
	struct msghdr message = { .msg_iov = &rest, .msg_iovlen = 1 };

	g_string_append_len(bytes, request->tools->str, header.tools_size);
	g_string_append_len(bytes, request->environment->str, header.environment_size);
	rest = (struct iovec){ bytes->str, bytes->len };
	if (files_size) {
		message.msg_control = control;
		message.msg_controllen = CMSG_SPACE(files_size);
		*(struct cmsghdr *)control = (struct cmsghdr){ .cmsg_len = CMSG_LEN(files_size),
							       .cmsg_level = SOL_SOCKET,
							       .cmsg_type = SCM_RIGHTS };
		memcpy(control + CMSG_LEN(0), request->files, files_size);
	}

	fcntl(connection->fd, F_SETFL, 0);
	setsockopt(connection->fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	while (rest.iov_len) {
		ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(connection->fd, &message, MSG_NOSIGNAL));

		if (sent < 0)
			return;
		rest = (struct iovec){ (char *)rest.iov_base + sent, rest.iov_len - sent };
		message.msg_controllen = 0;
	}
}
