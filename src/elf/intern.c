#include "elf/intern.h"

#include <pthread.h>

#define CHUNK_SIZE ((size_t)64 * 1024)

/* Not GLib's lock, which sanitizers cannot see. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GStringChunk *texts;

const char *intern(const char *text)
{
	if (!text)
		return NULL;
	pthread_mutex_lock(&lock);
	if (!texts)
		texts = g_string_chunk_new(CHUNK_SIZE);
	text = g_string_chunk_insert_const(texts, text);
	pthread_mutex_unlock(&lock);
	return text;
}
