/* Where a process stands in a parallel job, as its launcher's variables tell. */
#pragma once

/* The MPI or Slurm rank, or -1. */
int rank_from_environment(void);

/* How many ranks there are, or -1. */
int rank_count_from_environment(void);
