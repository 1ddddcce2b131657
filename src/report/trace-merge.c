#include "report/trace-merge.h"

#include "report/trace-json.h"

static bool origin_read(const char *path, uint64_t *origin_ns, GError **error)
{
	struct mapped input;

	if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
		g_autoptr(recording_t) recording = recording_open(path, error);

		if (recording)
			*origin_ns =
				MIN(recording_header(recording)->origin_ns, TRACE_ORIGIN_LIMIT);
		return recording != NULL;
	}

	bool sound = mapped_open(&input, path, error) &&
		     trace_json_origin(&input, path, origin_ns, error);
	mapped_close(&input);
	return sound;
}

static bool input_add(const struct trace_sink *sink, const char *path, GError **error)
{
	struct mapped input;

	if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
		g_autoptr(recording_t) recording = recording_open(path, error);

		if (!recording || !recording_scan(recording, error))
			return false;
		trace_select_processes(recording);
		return trace_add_recording(sink, recording, error);
	}

	bool sound = mapped_open(&input, path, error) && trace_add_json(sink, &input, path, error);
	mapped_close(&input);
	return sound;
}

bool trace_merge(char **inputs, const char *output, struct trace_summary *summary, GError **error)
{
	g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	uint64_t earliest = UINT64_MAX;

	for (size_t i = 0; inputs[i]; i++) {
		uint64_t origin = 0;

		if (!origin_read(inputs[i], &origin, error))
			return false;
		g_array_append_val(origins, origin);
		earliest = MIN(earliest, origin);
	}

	g_autoptr(trace_file_t) file = trace_file_open(output, earliest, error);
	g_autoptr(GHashTable) pids_taken = g_hash_table_new(NULL, NULL);
	if (!file)
		return false;
	for (size_t i = 0; inputs[i]; i++) {
		g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
		int64_t shift = (int64_t)(g_array_index(origins, uint64_t, i) - earliest);
		struct trace_sink sink = { file, summary, shift, pids, pids_taken };

		if (!input_add(&sink, inputs[i], error))
			return false;
	}
	return trace_file_commit(file, error);
}
