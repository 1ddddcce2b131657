/* The files that describe one process or thread, as proc(5) lays them out. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/macro.h"
#include "proc/proc.h"

#define LINE_SIZE 256

/* Three system calls: wall-time sampling reads such files for each thread in each round. */
static int line_read(int id, const char *file, char line[LINE_SIZE])
{
	char path[64];

	g_snprintf(path, sizeof(path), "/proc/%d/%s", id, file);

	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, line, LINE_SIZE - 1);
	int error = length < 0 ? -errno : 0;

	if (fd >= 0)
		close(fd);
	line[MAX(length, 0)] = '\0';
	return error;
}

/* What follows `heading`, or an empty line. */
static const char *field(const char *text, const char *heading)
{
	const char *found = strstr(text, heading);

	return found ? found + strlen(heading) : "\n";
}

static unsigned int field_number(const char *text, const char *heading)
{
	return (unsigned int)g_ascii_strtoull(field(text, heading), NULL, 10);
}

/* There is an ID for each namespace, the innermost last. */
static int inner_pid(const char *text)
{
	const char *line = field(text, "\nNSpid:\t");
	const char *last = strchrnul(line, '\n');

	while (last > line && g_ascii_isdigit(last[-1]))
		last--;
	return (int)(g_ascii_isdigit(*last) ? field_number(last, "")
					    : field_number(text, "\nPid:\t"));
}

/* The kernel escapes only line breaks and backslashes. */
static void name_copy(const char *line, char *name, size_t size)
{
	for (; *line && *line != '\n' && size > 1; line++, size--) {
		bool is_escape = line[0] == '\\' && (line[1] == 'n' || line[1] == '\\');

		line += is_escape;
		*name++ = is_escape && *line == 'n' ? '\n' : *line;
	}
	*name = '\0';
}

bool proc_parse_status(const char *text, struct proc_status *status)
{
	const char *features = field(text, "\nx86_Thread_features:\t");

	*status = (struct proc_status){
		.state = *field(text, "\nState:\t"),
		.process = (int)field_number(text, "\nTgid:\t"),
		.parent = (int)field_number(text, "\nPPid:\t"),
		.tracer = (int)field_number(text, "\nTracerPid:\t"),
		.inner_pid = inner_pid(text),
		.uid = field_number(text, "\nUid:\t"),
		.gid = field_number(text, "\nGid:\t"),
		.has_memory = strstr(text, "\nVmSize:\t"),
		.has_strict_seccomp = field_number(text, "\nSeccomp:\t") == 1,
		.has_shadow_stack =
			g_strstr_len(features, (gssize)strcspn(features, "\n"), "shstk"),
	};
	name_copy(field(text, "Name:\t"), status->name, sizeof(status->name));
	return starts_with(text, "Name:\t") && g_ascii_isalpha(status->state);
}

bool proc_read_status(int id, struct proc_status *status)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", id);
	g_autofree char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) && proc_parse_status(text, status);
}

/* Returns how many of them there were. */
static size_t numbers_parse(const char *line, uint64_t *numbers, size_t limit)
{
	size_t count = 0;

	for (char *end; count < limit; count++, line = end) {
		numbers[count] = g_ascii_strtoull(line, &end, 0);
		if (end == line)
			break;
	}
	return count;
}

bool proc_parse_position(const char *line, struct proc_position *position)
{
	/* The number of the call, its arguments if there is one, and the two registers. */
	uint64_t numbers[1 + ARRAY_SIZE(position->call.arguments) + 2];
	size_t count = numbers_parse(line, numbers, ARRAY_SIZE(numbers));

	*position = (struct proc_position){ .is_running = starts_with(line, "running"),
					    .call.number = -1 };
	if (count == 0 || count != ((long)numbers[0] < 0 ? 3 : ARRAY_SIZE(numbers)))
		return position->is_running;
	position->call.number = (long)numbers[0];
	memcpy(position->call.arguments, numbers + 1, (count - 3) * sizeof(*numbers));
	position->stack_pointer = numbers[count - 2];
	position->program_counter = numbers[count - 1];
	return true;
}

int proc_read_position(int id, struct proc_position *position)
{
	char line[LINE_SIZE];
	int error = line_read(id, "syscall", line);

	return error || proc_parse_position(line, position) ? error : -EPROTO;
}

bool proc_read_schedule(int id, struct proc_schedule *schedule)
{
	char line[LINE_SIZE];
	uint64_t numbers[3];

	if (line_read(id, "schedstat", line) != 0 ||
	    numbers_parse(line, numbers, ARRAY_SIZE(numbers)) < ARRAY_SIZE(numbers))
		return false;
	*schedule = (struct proc_schedule){ numbers[0], numbers[1], numbers[2] };
	return true;
}
