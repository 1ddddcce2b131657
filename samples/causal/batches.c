/*
 * One thread parses and ranks each batch of records while another checksums it. It is slow.
 * `batches checksum` and `batches rank` each make that function ten times as fast, but only one
 * of them makes the program faster. ./run finds out which, before trying either.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <rocreg/progress.h>

enum {
	BATCHES = 500,
	RECORDS = 4096,
};

static pthread_barrier_t batch_done;
static int parse_steps = 450, rank_steps = 900, checksum_steps = 1000;
static volatile uint64_t parsed[RECORDS], ranks[RECORDS], checksums[RECORDS];

/* The loops stand in for real work. */
static void parse(void)
{
	for (int i = 0; i < RECORDS; i++) {
		uint64_t value = (uint64_t)i;

		for (int step = 0; step < parse_steps; step++)
			value = value * value + 3;
		parsed[i] = value;
	}
}

static void rank(void)
{
	for (int i = 0; i < RECORDS; i++) {
		uint64_t value = parsed[i];

		for (int step = 0; step < rank_steps; step++)
			value = value * value + 5;
		ranks[i] = value;
	}
}

static void checksum(void)
{
	for (int i = 0; i < RECORDS; i++) {
		uint64_t value = (uint64_t)i;

		for (int step = 0; step < checksum_steps; step++)
			value = value * value + 7;
		checksums[i] = value;
	}
}

static void *checker(void *unused)
{
	for (int batch = 0; batch < BATCHES; batch++) {
		checksum();
		pthread_barrier_wait(&batch_done);
	}
	return unused;
}

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	double start = seconds();
	pthread_t thread;

	if (argc > 1 && strcmp(argv[1], "checksum") == 0)
		checksum_steps /= 10;
	if (argc > 1 && strcmp(argv[1], "rank") == 0)
		rank_steps /= 10;

	pthread_barrier_init(&batch_done, NULL, 2);
	pthread_create(&thread, NULL, checker, NULL);
	for (int batch = 0; batch < BATCHES; batch++) {
		parse();
		rank();
		pthread_barrier_wait(&batch_done);
		ROCREG_PROGRESS_NAMED("batch"); /* all that the profiler needs */
	}
	pthread_join(thread, NULL);
	printf("%.2f ms per batch\n", 1000 * (seconds() - start) / (double)BATCHES);
	return 0;
}
