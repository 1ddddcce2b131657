#include "report/profile-records.h"

#include "agent/sample-format.h"
#include "base/macro.h"
#include "elf/intern.h"

/* The kernel keeps this much of a program's name, which its threads then inherit. */
#define THREAD_NAME_LENGTH 15

struct level {
	uint64_t frame;
	struct profile_node *node;
};

struct thread_state {
	const struct record_process *process;
	struct profile_thread *thread;
	GArray *stack; /* the levels of the last sample, outermost first */
	bool was_truncated;
	bool is_left_out;
	const struct watched_thread *watched;
};

struct process_state {
	GHashTable *files;   /* by module ID */
	GHashTable *threads; /* by thread ID, the latest that has had it */
};

struct conversion {
	struct profile_source *source;
	struct profile *profile;
	GHashTable *processes;
	GPtrArray *threads; /* in the profile's order */
};

static void thread_free(void *data)
{
	g_array_unref(((struct thread_state *)data)->stack);
	g_free(data);
}

static void process_free(void *data)
{
	struct process_state *state = data;

	g_hash_table_unref(state->files);
	g_hash_table_unref(state->threads);
	g_free(state);
}

static struct process_state *process_of(struct conversion *conversion,
					const struct record_process *process)
{
	struct process_state *state = g_hash_table_lookup(conversion->processes, process);

	if (state)
		return state;
	state = g_new(struct process_state, 1);
	state->files = g_hash_table_new(NULL, NULL);
	state->threads = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(conversion->processes, (void *)process, state);
	return state;
}

static struct thread_state *thread_add(struct conversion *conversion,
				       const struct record_process *process, int tid)
{
	struct thread_state *state = g_new0(struct thread_state, 1);

	state->process = process;
	state->stack = g_array_new(FALSE, TRUE, sizeof(struct level));
	state->thread = profile_add_thread(conversion->profile, process->program);
	state->thread->pid = process->pid;
	state->thread->tid = tid;
	state->thread->rank = process->rank;
	g_ptr_array_add(conversion->threads, state);
	g_hash_table_insert(process_of(conversion, process)->threads, GINT_TO_POINTER(tid), state);
	return state;
}

static struct thread_state *thread_of(struct conversion *conversion,
				      const struct record_process *process, int tid)
{
	struct thread_state *state =
		g_hash_table_lookup(process_of(conversion, process)->threads, GINT_TO_POINTER(tid));

	return state ? state : thread_add(conversion, process, tid);
}

static void thread_set_name(struct thread_state *state, const char *name)
{
	const char *program = state->process->program;

	if (name && *name)
		state->thread->root.name =
			intern(strncmp(name, program, THREAD_NAME_LENGTH) == 0 ? program : name);
}

static void take_parent(struct conversion *conversion, const struct record *record)
{
	int parent = record_get_id(record);

	thread_of(conversion, record->process, parent);

	struct thread_state *state = thread_of(conversion, record->process, record->tid);
	/* The kernel has given the ID to a new thread. */
	if (state->thread->parent)
		state = thread_add(conversion, record->process, record->tid);
	state->thread->parent = parent;
}

static void take_module(struct conversion *conversion, const struct record *record)
{
	const struct module_record *module = record->payload;
	const char *path = record_get_text(record, sizeof(*module));

	if (path && module->build_id_size <= BUILD_ID_LIMIT)
		g_hash_table_insert(process_of(conversion, record->process)->files,
				    GUINT_TO_POINTER(module->id),
				    frame_names_file(conversion->source->names, path,
						     module->build_id, module->build_id_size));
}

static struct profile_node *stack_base(struct conversion *conversion, struct thread_state *state,
				       bool is_truncated)
{
	if (!is_truncated)
		return &state->thread->root;
	return profile_descend(conversion->profile, &state->thread->root, intern(FRAME_TRUNCATED));
}

static void take_stack(struct conversion *conversion, const struct record *record)
{
	const struct stack_record *sample = record->payload;
	struct thread_state *state = thread_of(conversion, record->process, record->tid);
	GHashTable *files = process_of(conversion, record->process)->files;

	if (record->size < sizeof(*sample) || sample->unchanged > state->stack->len)
		return;

	guint known = state->was_truncated == !!sample->truncated ? sample->unchanged : 0;
	g_array_set_size(state->stack, sample->unchanged);
	for (size_t i = 0; i < (record->size - sizeof(*sample)) / sizeof(*sample->frames); i++)
		g_array_append_vals(state->stack, &(struct level){ .frame = sample->frames[i] }, 1);
	state->was_truncated = sample->truncated;

	struct profile_node *node =
		known ? g_array_index(state->stack, struct level, known - 1).node
		      : stack_base(conversion, state, state->was_truncated);
	for (guint i = known; i < state->stack->len; i++) {
		struct level *level = &g_array_index(state->stack, struct level, i);
		struct code_file *file =
			g_hash_table_lookup(files, (void *)(level->frame >> FRAME_ADDRESS_BITS));

		if (!file)
			file = frame_names_file(conversion->source->names, "[unknown]", NULL, 0);
		node = frame_names_descend(file, level->frame & FRAME_ADDRESS_MASK,
					   conversion->profile, node);
		level->node = node;
	}
	node->self += (double)sample->nanoseconds;
}

static void take_record(const struct record *record, void *data)
{
	struct conversion *conversion = data;

	switch (record->type) {
	case RECORD_SAMPLE_STACK:
		take_stack(conversion, record);
		break;
	case RECORD_SAMPLE_MODULE:
		take_module(conversion, record);
		break;
	case RECORD_SAMPLE_TIMERS:
		conversion->source->has_timers = true;
		break;
	case RECORD_SAMPLE_LEFT_OUT:
		thread_of(conversion, record->process, record->tid)->is_left_out = true;
		break;
	case RECORD_THREAD_PARENT:
		take_parent(conversion, record);
		break;
	case RECORD_THREAD_NAME:
		thread_set_name(thread_of(conversion, record->process, record_get_id(record)),
				record_get_text(record, sizeof(uint64_t)));
		break;
	default:
		break;
	}
}

static void match_watched(struct conversion *conversion, const GPtrArray *processes)
{
	for (guint i = 0; i < processes->len; i++) {
		const struct record_process *process = processes->pdata[i];
		const GPtrArray *threads = watcher_threads(conversion->source->watcher,
							   process->pid, process->started);

		for (guint j = 0; threads && j < threads->len; j++) {
			const struct watched_thread *watched = threads->pdata[j];
			bool is_new =
				!g_hash_table_contains(process_of(conversion, process)->threads,
						       GINT_TO_POINTER(watched->tid));
			struct thread_state *state = thread_of(conversion, process, watched->tid);

			if (state->watched)
				state = thread_add(conversion, process, watched->tid);
			if (is_new)
				thread_set_name(state, watched->name);
			state->watched = state->is_left_out ? NULL : watched;
		}
	}
}

/* A thread's CPU samples tell where it was while it ran or waited for a core. */
static void spread_running_time(struct conversion *conversion)
{
	g_autofree double *factors = profile_thread_totals(conversion->profile);

	for (guint i = 0; i < conversion->threads->len; i++) {
		const struct thread_state *state = conversion->threads->pdata[i];
		double running = state->watched ? state->watched->running : 0;
		double *own = &state->thread->root.self;

		factors[i] = factors[i] > 0 ? running / factors[i] : 0;
		*own = factors[i] > 0 ? *own * factors[i] : running;
	}
	for (guint i = 0; i < conversion->profile->nodes->len; i++) {
		struct profile_node *node = conversion->profile->nodes->pdata[i];

		node->self *= factors[node->thread->root.index];
	}
}

static void add_sleep(struct conversion *conversion, struct thread_state *state,
		      const struct sleep *sleep)
{
	struct profile_node *node = stack_base(conversion, state, sleep->is_truncated);

	for (size_t i = sleep->depth; i-- > 0;) {
		const struct module *module = sleep->frames[i].module;
		struct code_file *file = frame_names_file(conversion->source->names, module->path,
							  module->build_id, module->build_id_size);

		node = frame_names_descend(file, sleep->frames[i].address - module->bias,
					   conversion->profile, node);
	}
	node->self += sleep->time;
}

static void thread_finish(struct conversion *conversion, struct thread_state *state)
{
	struct profile_node *root = &state->thread->root;
	GHashTableIter sleeps;
	void *sleep;

	if (state->watched) {
		g_hash_table_iter_init(&sleeps, state->watched->sleeps);
		while (g_hash_table_iter_next(&sleeps, &sleep, NULL))
			add_sleep(conversion, state, sleep);
	}
	/* The thread that attached us is none of the program's. */
	if (state->is_left_out && !state->thread->parent)
		state->thread->tid = 0;
	if (conversion->source->per_thread) {
		g_autofree char *name = g_strdup_printf("%s (%d)", root->name, state->thread->tid);

		root->name = intern(name);
	}
}

struct profile *profile_from_recording(struct profile_source *source, struct recording *recording,
				       GError **error)
{
	static const struct record_visitor visitor = { .record = take_record };
	g_autoptr(profile_t) profile =
		profile_new(source->watcher ? PROFILE_WALL : PROFILE_CPU, source->period);
	g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, process_free);
	g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func(thread_free);
	struct conversion conversion = { source, profile, processes, threads };

	if (!recording_read(recording, &visitor, &conversion, error))
		return NULL;
	if (source->watcher) {
		match_watched(&conversion, recording_processes(recording));
		spread_running_time(&conversion);
	}
	for (guint i = 0; i < threads->len; i++)
		thread_finish(&conversion, threads->pdata[i]);
	return g_steal_pointer(&profile);
}
