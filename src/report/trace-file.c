#include "report/trace-file.h"

#include <inttypes.h>
#include <string.h>

#include "report/output.h"

#define BUFFER_SIZE ((size_t)256 * 1024)
#define NUMBERS_SIZE 160 /* enough for all of an event but its kind and its extra members */

struct trace_file {
	struct output *output;
	bool empty;
	size_t used;
	char buffer[BUFFER_SIZE];
};

static void file_flush(struct trace_file *file)
{
	output_write(file->output, file->buffer, file->used);
	file->used = 0;
}

static void file_append(struct trace_file *file, const char *bytes, size_t size)
{
	if (size > BUFFER_SIZE - file->used) {
		file_flush(file);
		output_write(file->output, bytes, size);
		return;
	}
	memcpy(file->buffer + file->used, bytes, size);
	file->used += size;
}

struct trace_file *trace_file_open(const char *path, uint64_t origin_ns, GError **error)
{
	struct output *output = path ? output_open(path, error) : NULL;

	if (path && !output)
		return NULL;

	struct trace_file *file = g_new(struct trace_file, 1);
	file->output = output;
	file->empty = true;
	/* The origin is a string because a double, which JSON tools use, would round it. */
	file->used = (size_t)g_snprintf(file->buffer, BUFFER_SIZE,
					"{\"otherData\":{\"format\":\"" TRACE_FORMAT
					"\",\"version\":%d,\"origin_ns\":\"%" PRIu64
					"\"},\n\"traceEvents\":[",
					TRACE_VERSION, origin_ns);
	return file;
}

/* printf would take most of the time that a report is allowed. */
static char *put_number(char *at, uint64_t number)
{
	char *end = at + 1;

	for (uint64_t rest = number; rest >= 10; rest /= 10)
		end++;
	for (char *digit = end; digit > at; number /= 10)
		*--digit = (char)('0' + number % 10);
	return end;
}

static char *put_microseconds(char *at, int64_t ns)
{
	unsigned int fraction = (unsigned int)(ns % 1000);

	at = put_number(at, (uint64_t)ns / 1000);
	*at++ = '.';
	*at++ = (char)('0' + fraction / 100);
	*at++ = (char)('0' + fraction / 10 % 10);
	*at++ = (char)('0' + fraction % 10);
	return at;
}

#define PUT_LITERAL(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))

static void event_write(struct trace_file *file, const struct trace_event *event)
{
	const GString *start = event->kind->json;

	/* The first event has no comma before it. */
	file_append(file, start->str + file->empty, start->len - file->empty);
	file->empty = false;
	if (BUFFER_SIZE - file->used < NUMBERS_SIZE)
		file_flush(file);

	char *at = PUT_LITERAL(file->buffer + file->used, ",\"ph\":\"");
	*at++ = event->phase;
	at = put_number(PUT_LITERAL(at, "\",\"pid\":"), (uint64_t)event->pid);
	at = put_number(PUT_LITERAL(at, ",\"tid\":"), (uint64_t)event->tid);
	at = put_microseconds(PUT_LITERAL(at, ",\"ts\":"), event->time);
	if (event->phase == PHASE_COMPLETE)
		at = put_microseconds(PUT_LITERAL(at, ",\"dur\":"), event->duration);
	file->used = at - file->buffer;
	if (event->extra)
		file_append(file, event->extra, strlen(event->extra));
	file_append(file, "}", 1);
}

void trace_file_add(struct trace_file *file, const struct trace_event *event)
{
	if (event->phase == PHASE_COMPLETE || event->phase == PHASE_ASYNC_END)
		trace_kind_count(event->kind, event->duration);
	else if (event->phase == PHASE_UNFINISHED)
		event->kind->unfinished++;
	if (file->output)
		event_write(file, event);
}

bool trace_file_commit(struct trace_file *file, GError **error)
{
	static const char ending[] = "\n]}\n";

	if (!file->output)
		return true;
	file_append(file, ending, sizeof(ending) - 1);
	file_flush(file);
	return output_commit(file->output, error);
}

void trace_file_free(struct trace_file *file)
{
	g_clear_pointer(&file->output, output_free);
	g_free(file);
}
