#include "report/trace-records.h"

#include <inttypes.h>

#include "base/macro.h"
#include "report/text.h"

/* Linux gives out none as high. */
#define PID_STEP 10000000

struct range {
	char *message; /* NULL: it began while its thread was paused */
	int64_t start;
	int tid;
	uint64_t id;
};

struct thread {
	char *name;
	bool labelled;
	GArray *pushed; /* struct range */
};

struct process {
	int pid;
	GHashTable *threads; /* by ID */
	GHashTable *started; /* struct range by ID */
};

struct conversion {
	const struct trace_sink *sink;
	GHashTable *processes; /* by struct record_process */
	const struct record_process *last_source;
	struct process *last;
	uint64_t async_ranges;
};

int trace_sink_pid(const struct trace_sink *sink, int pid)
{
	void *known;
	int free_pid = pid;

	if (!sink->pids)
		return pid;
	if (g_hash_table_lookup_extended(sink->pids, GINT_TO_POINTER(pid), NULL, &known))
		return GPOINTER_TO_INT(known);
	/* In containers every rank has the same PID, so the search goes on where it last ended. */
	if (g_hash_table_lookup_extended(sink->pids_taken, GINT_TO_POINTER(pid), NULL, &known))
		free_pid = GPOINTER_TO_INT(known);
	while (g_hash_table_contains(sink->pids_taken, GINT_TO_POINTER(free_pid)))
		free_pid = (int)(((int64_t)free_pid + PID_STEP) % INT32_MAX);
	g_hash_table_insert(sink->pids_taken, GINT_TO_POINTER(free_pid), GINT_TO_POINTER(free_pid));
	g_hash_table_insert(sink->pids_taken, GINT_TO_POINTER(pid), GINT_TO_POINTER(free_pid));
	g_hash_table_insert(sink->pids, GINT_TO_POINTER(pid), GINT_TO_POINTER(free_pid));
	return free_pid;
}

static void range_clear(void *range)
{
	g_free(((struct range *)range)->message);
}

static void range_free(void *range)
{
	range_clear(range);
	g_free(range);
}

static void thread_free(void *data)
{
	struct thread *thread = data;

	g_array_unref(thread->pushed);
	g_free(thread->name);
	g_free(thread);
}

static void process_free(void *data)
{
	struct process *process = data;

	g_hash_table_unref(process->threads);
	g_hash_table_unref(process->started);
	g_free(process);
}

static struct process *process_of(struct conversion *conversion,
				  const struct record_process *source)
{
	if (source == conversion->last_source)
		return conversion->last;

	struct process *process = g_hash_table_lookup(conversion->processes, source);
	if (!process) {
		process = g_new(struct process, 1);
		process->pid = trace_sink_pid(conversion->sink, source->pid);
		process->threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
		process->started =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, range_free);
		g_hash_table_insert(conversion->processes, (void *)source, process);
	}
	conversion->last_source = source;
	conversion->last = process;
	return process;
}

static struct thread *thread_of(struct process *process, int tid)
{
	struct thread *thread = g_hash_table_lookup(process->threads, GINT_TO_POINTER(tid));

	if (!thread) {
		thread = g_new0(struct thread, 1);
		thread->pushed = g_array_new(FALSE, FALSE, sizeof(struct range));
		g_array_set_clear_func(thread->pushed, range_clear);
		g_hash_table_insert(process->threads, GINT_TO_POINTER(tid), thread);
	}
	return thread;
}

static void emit(const struct conversion *conversion, const char *category, const char *name,
		 struct trace_event event)
{
	event.kind = trace_summary_kind(conversion->sink->summary, category, name);
	event.time += conversion->sink->shift;
	trace_file_add(conversion->sink->file, &event);
}

static void on_call(const struct record_call *call, void *data)
{
	struct conversion *conversion = data;
	struct record_function *function = call->function;

	if (!function->data) {
		struct trace_kind *kind = trace_summary_kind(conversion->sink->summary,
							     function->runtime, function->name);

		if (!kind->is_call)
			return;
		function->data = kind;
	}

	struct trace_event event = {
		.kind = function->data,
		.phase = call->outcome == CALL_UNFINISHED ? PHASE_UNFINISHED : PHASE_COMPLETE,
		.pid = process_of(conversion, call->process)->pid,
		.tid = call->tid,
		.time = call->start + conversion->sink->shift,
		.duration = call->end - call->start,
		.extra = call->outcome == CALL_LEFT ? ",\"args\":{\"returned\":false}" : NULL,
	};
	trace_file_add(conversion->sink->file, &event);
}

/* `end` is NULL for a range that is never closed. */
static void range_pop(const struct conversion *conversion, int pid, struct thread *thread,
		      const struct record *end)
{
	if (thread->pushed->len == 0)
		return;

	const struct range *range =
		&g_array_index(thread->pushed, struct range, thread->pushed->len - 1);
	if (range->message)
		emit(conversion, CATEGORY_RANGE, range->message,
		     (struct trace_event){ .phase = end ? PHASE_COMPLETE : PHASE_UNFINISHED,
					   .pid = pid,
					   .tid = range->tid,
					   .time = range->start,
					   .duration =
						   end ? MAX(end->time - range->start, 0) : 0 });
	g_array_set_size(thread->pushed, thread->pushed->len - 1);
}

/* Started ranges need not nest, and may stop on another thread: they are asynchronous events. */
static void range_emit_async(struct conversion *conversion, int pid, const struct range *range,
			     const struct record *end)
{
	char id[64];
	struct trace_event event = { .phase = PHASE_ASYNC_BEGIN,
				     .pid = pid,
				     .tid = range->tid,
				     .time = range->start,
				     .extra = id };

	g_snprintf(id, sizeof(id), ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}",
		   ++conversion->async_ranges);
	emit(conversion, CATEGORY_RANGE, range->message, event);
	if (!end)
		return;
	event.phase = PHASE_ASYNC_END;
	event.tid = end->tid;
	event.duration = MAX(end->time - range->start, 0);
	event.time += event.duration;
	emit(conversion, CATEGORY_RANGE, range->message, event);
}

static void range_stop(struct conversion *conversion, struct process *process, uint64_t id,
		       const struct record *end)
{
	const struct range *range = g_hash_table_lookup(process->started, &id);

	if (!range)
		return;
	range_emit_async(conversion, process->pid, range, end);
	g_hash_table_remove(process->started, &id);
}

static void range_start(struct conversion *conversion, struct process *process,
			const struct record *record, const char *message)
{
	struct range *range = g_new(struct range, 1);

	*range = (struct range){ g_strdup(message), record->time, record->tid,
				 record_get_number(record) };
	range_stop(conversion, process, range->id, NULL);
	g_hash_table_insert(process->started, &range->id, range);
}

static void thread_rename(struct thread *thread, const char *name, bool is_label)
{
	if (!name || (thread->labelled && !is_label))
		return;
	g_free(thread->name);
	thread->name = g_strdup(name);
	thread->labelled = is_label;
}

static void emit_instant(const struct conversion *conversion, int pid, const struct record *record,
			 const char *category, const char *name, const char *extra)
{
	emit(conversion, category, name,
	     (struct trace_event){ .phase = PHASE_INSTANT,
				   .pid = pid,
				   .tid = record->tid,
				   .time = record->time,
				   .extra = extra });
}

static void on_record(const struct record *record, void *data)
{
	struct conversion *conversion = data;
	struct process *process = process_of(conversion, record->process);
	uint64_t number = record_get_number(record);
	const char *text = record_get_text(record, 0);
	const char *text_after_number = record_get_text(record, sizeof(number));
	char parent[64];

	switch (record->type) {
	case RECORD_THREAD_NAME:
		thread_rename(thread_of(process, record_get_id(record)), text_after_number, false);
		break;
	case RECORD_THREAD_LABEL:
		thread_rename(thread_of(process, record->tid), text, true);
		break;
	case RECORD_THREAD_PARENT:
		g_snprintf(parent, sizeof(parent), ",\"s\":\"t\",\"args\":{\"parent\":%" PRIu64 "}",
			   number);
		emit_instant(conversion, process->pid, record, CATEGORY_THREAD, "thread start",
			     parent);
		break;
	case RECORD_MARK:
		emit_instant(conversion, process->pid, record, CATEGORY_MARK, text ? text : "",
			     ",\"s\":\"t\"");
		break;
	case RECORD_RANGE_PUSH:
	case RECORD_RANGE_PUSH_PAUSED:
		g_array_append_vals(thread_of(process, record->tid)->pushed,
				    &(struct range){ g_strdup(text), record->time, record->tid, 0 },
				    1);
		break;
	case RECORD_RANGE_POP:
		range_pop(conversion, process->pid, thread_of(process, record->tid), record);
		break;
	case RECORD_RANGE_START:
		range_start(conversion, process, record,
			    text_after_number ? text_after_number : "");
		break;
	case RECORD_RANGE_STOP:
		range_stop(conversion, process, number, record);
		break;
	default:
		break;
	}
}

static void emit_name(const struct conversion *conversion, const char *what, int pid, int tid,
		      const char *name)
{
	g_autoptr(GString) extra = g_string_new(",\"args\":{\"name\":");

	text_append_json(extra, name);
	g_string_append_c(extra, '}');
	emit(conversion, "", what,
	     (struct trace_event){
		     .phase = PHASE_METADATA, .pid = pid, .tid = tid, .extra = extra->str });
}

static void process_finish(struct conversion *conversion, const struct record_process *source)
{
	struct process *process = process_of(conversion, source);
	g_autofree char *name =
		source->rank < 0 ? g_strdup(source->program)
				 : g_strdup_printf("%s (rank %d)", source->program, source->rank);
	GHashTableIter items;
	void *key, *value;

	emit_name(conversion, "process_name", process->pid, source->pid, name);
	g_hash_table_iter_init(&items, process->threads);
	while (g_hash_table_iter_next(&items, &key, &value)) {
		struct thread *thread = value;

		while (thread->pushed->len > 0)
			range_pop(conversion, process->pid, thread, NULL);
		if (thread->name)
			emit_name(conversion, "thread_name", process->pid, GPOINTER_TO_INT(key),
				  thread->name);
	}
	g_hash_table_iter_init(&items, process->started);
	while (g_hash_table_iter_next(&items, NULL, &value))
		range_emit_async(conversion, process->pid, value, NULL);
}

void trace_select_processes(struct recording *recording)
{
	const GPtrArray *all = recording_processes(recording);
	g_autoptr(GPtrArray) callers = g_ptr_array_new();

	for (guint i = 0; i < all->len; i++) {
		if (((const struct record_process *)all->pdata[i])->has_calls)
			g_ptr_array_add(callers, all->pdata[i]);
	}
	recording_select(recording, callers);
}

bool trace_add_recording(const struct trace_sink *sink, struct recording *recording, GError **error)
{
	static const struct record_visitor visitor = { on_record, on_call };
	g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, process_free);
	struct conversion conversion = { .sink = sink, .processes = processes };
	GPtrArray *sources = recording_processes(recording);

	if (!recording_read(recording, &visitor, &conversion, error))
		return false;
	for (guint i = 0; i < sources->len; i++)
		process_finish(&conversion, sources->pdata[i]);
	return true;
}
