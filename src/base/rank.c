#include "base/rank.h"

#include <limits.h>
#include <stdlib.h>

#include "base/macro.h"

/* MPI comes first: under mpirun in a Slurm job, every rank of a node inherits one Slurm rank. */
static const struct {
	const char *rank;
	const char *count;
} launchers[] = {
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
	{ "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE" },
	{ "PMI_RANK", "PMI_SIZE" },
	{ "PMIX_RANK", "SLURM_STEP_NUM_TASKS" },
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS" },
};

static int number_in(const char *variable)
{
	const char *text = secure_getenv(variable);
	char *end;

	if (!text)
		return -1;
	long number = strtol(text, &end, 10);
	return end != text && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

static size_t launcher_in_use(void)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(launchers) - 1 && number_in(launchers[i].rank) < 0)
		i++;
	return i;
}

int rank_from_environment(void)
{
	return number_in(launchers[launcher_in_use()].rank);
}

int rank_count_from_environment(void)
{
	return number_in(launchers[launcher_in_use()].count);
}
