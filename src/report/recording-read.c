/* Merges the streams of a recording by time. */
#include "report/recording-private.h"

#include "report/progress.h"
#include "report/stream.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PROGRESS_STEP_BYTES ((uint64_t)1 << 20)

static void process_free(void *data)
{
	struct record_process *process = data;

	g_free(process->program);
	g_free(process);
}

static int by_process(const void *a, const void *b)
{
	const struct stream_header *first = &(*(struct stream *const *)a)->header;
	const struct stream_header *second = &(*(struct stream *const *)b)->header;
	int order = COMPARE(first->process_started, second->process_started);

	return order ? order : COMPARE(first->pid, second->pid);
}

static int by_opening(const void *a, const void *b)
{
	return COMPARE((*(struct stream *const *)a)->header.opened,
		       (*(struct stream *const *)b)->header.opened);
}

static void processes_assign(struct recording *recording)
{
	GPtrArray *streams = recording->streams;
	struct record_process *process = NULL;

	g_ptr_array_sort(streams, by_process);
	for (guint i = 0; i < streams->len; i++) {
		struct stream *stream = streams->pdata[i];
		const struct stream_header *header = &stream->header;

		if (!process || by_process(&streams->pdata[i - 1], &streams->pdata[i]) != 0) {
			process = g_new(struct record_process, 1);
			*process = (struct record_process){
				.pid = header->pid & INT32_MAX,
				.rank = header->rank,
				.program = g_strndup(header->program, sizeof(header->program)),
				.started = header->process_started,
				.selected = true,
			};
			g_ptr_array_add(recording->processes, process);
		}
		process->has_calls |= header->has_calls != 0;
		stream->process = process;
	}
	g_ptr_array_sort(streams, by_opening);
}

static void stream_destroy(void *stream)
{
	stream_free(stream);
}

bool recording_scan(struct recording *recording, GError **error)
{
	g_clear_pointer(&recording->streams, g_ptr_array_unref);
	g_clear_pointer(&recording->processes, g_ptr_array_unref);
	recording->streams = g_ptr_array_new_with_free_func(stream_destroy);
	recording->processes = g_ptr_array_new_with_free_func(process_free);

	if (!streams_scan(recording->folder, recording->streams, error))
		return false;
	processes_assign(recording);
	return true;
}

GPtrArray *recording_processes(const struct recording *recording)
{
	return recording->processes;
}

struct merge {
	struct decoder_context context;
	GSequence *waiting; /* open streams, by the time of the record that each has ready */
	uint64_t bytes, bytes_done, bytes_shown;
};

static int by_next_record(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	return COMPARE(((const struct stream *)a)->decoder.ticks,
		       ((const struct stream *)b)->decoder.ticks);
}

static const struct stream *merge_first(const struct merge *merge)
{
	GSequenceIter *first = g_sequence_get_begin_iter(merge->waiting);

	return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

static void merge_deliver(const struct merge *merge, const struct stream *stream)
{
	if (merge->context.visitor->record)
		merge->context.visitor->record(&stream->decoder.record, merge->context.data);
}

/* Reads on until the stream has a record later than `until`, and then lets it wait. */
static bool merge_run(struct merge *merge, struct stream *stream, uint64_t until, GError **error)
{
	for (;;) {
		enum decoded decoded = stream_step(stream, &merge->bytes_done, error);

		if (merge->bytes_done - merge->bytes_shown >= PROGRESS_STEP_BYTES) {
			merge->bytes_shown = merge->bytes_done;
			progress_show("rocreg: reading records, %.0f%%",
				      100.0 * (double)merge->bytes_done / (double)merge->bytes);
		}
		if (decoded == DECODED_ALL || decoded == DECODED_DAMAGE) {
			stream_close(stream);
			return decoded == DECODED_ALL;
		}
		if (decoded == DECODED_RECORD && stream->decoder.ticks > until) {
			g_sequence_insert_sorted(merge->waiting, stream, by_next_record, NULL);
			return true;
		}
		if (decoded == DECODED_RECORD)
			merge_deliver(merge, stream);
	}
}

/* Delivers every record up to `until`. */
static bool merge_drain(struct merge *merge, uint64_t until, GError **error)
{
	while (merge_first(merge) && merge_first(merge)->decoder.ticks <= until) {
		GSequenceIter *first = g_sequence_get_begin_iter(merge->waiting);
		struct stream *stream = g_sequence_get(first);

		g_sequence_remove(first);
		merge_deliver(merge, stream);

		const struct stream *next = merge_first(merge);
		if (!merge_run(merge, stream, next ? MIN(next->decoder.ticks, until) : until,
			       error))
			return false;
	}
	return true;
}

/* A stream is opened only when its time has come, so that few are open at once. */
static bool merge_streams(struct merge *merge, GPtrArray *streams, GError **error)
{
	for (guint i = 0; i < streams->len; i++) {
		struct stream *stream = streams->pdata[i];

		if (stream->process->selected &&
		    !(merge_drain(merge, stream->header.opened, error) &&
		      stream_open(stream, &merge->context, error) &&
		      merge_run(merge, stream, 0, error)))
			return false;
	}
	return merge_drain(merge, UINT64_MAX, error);
}

static double ns_per_tick(const struct session_header *header)
{
	if (header->tick_source != TICKS_TSC || header->last.ticks == header->first.ticks)
		return 1;
	return (double)(header->last.monotonic_ns - header->first.monotonic_ns) /
	       (double)(header->last.ticks - header->first.ticks);
}

bool recording_read(struct recording *recording, const struct record_visitor *visitor, void *data,
		    GError **error)
{
	g_autoptr(GSequence) waiting = g_sequence_new(NULL);
	struct merge merge = {
		.context = { recording->header->first.ticks, ns_per_tick(recording->header),
			     recording->functions, visitor, data },
		.waiting = waiting,
	};

	for (guint i = 0; i < recording->streams->len; i++) {
		const struct stream *stream = recording->streams->pdata[i];

		merge.bytes += stream->process->selected ? stream->header.position : 0;
	}

	bool sound = merge_streams(&merge, recording->streams, error);
	for (guint i = 0; i < recording->streams->len; i++)
		stream_close(recording->streams->pdata[i]);
	progress_clear();
	return sound;
}
