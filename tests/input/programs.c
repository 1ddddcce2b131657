/* Programs from the distribution do under each command just what they do alone. */
#include <signal.h>

#include "trace/events.h"

/* Debian's, which sees Debian's modules. */
#define PYTHON "/usr/bin/python3 "

/* Each run begins in a copy of the folder "start", under one name. */
static struct outcome run_afresh(const char *prefix, const char *command)
{
	return run("rm -rf work; cp -r start work; cd work; %s %s", prefix, command);
}

static void check_alike(struct outcome outcome, struct outcome alone)
{
	assert_string_equal(outcome.out, alone.out);
	assert_true(starts_with(outcome.err, alone.err));
}

static void check_unchanged(const char *command, int status, const char *output)
{
	static const char *const recorders[] = { "trace -o ../out.json", "sample -o ../out.folded",
						 "sample --wall -o ../out.html" };

	skip_if_sanitized();
	must_run("mkdir -p start");

	struct outcome alone = run_afresh("", command);
	assert_contains(alone.out, output);
	assert_int_equal(alone.status, status);
	for (size_t i = 0; i < ARRAY_SIZE(recorders); i++) {
		struct outcome outcome =
			run_afresh(text("\"$BIN/rocreg\" %s --", recorders[i]), command);

		check_alike(outcome, alone);
		assert_int_equal(outcome.status, status);
	}
	must_run(REPORT "out.json && " REPORT "out.folded && " REPORT "out.html");

	struct outcome examined = run_afresh("\"$BIN/rocreg\" doctor --", command);
	check_alike(examined, alone);
	assert_int_equal(examined.status, status);
	assert_contains(examined.err, text("exited with status %d", status));
}

static void save(const char *name, const char *contents)
{
	must_run("mkdir -p start");
	assert_true(g_file_set_contents(text("start/%s", name), contents, -1, NULL));
}

static void python_with_each_kind_of_worker(UNUSED void **state)
{
	need(PYTHON "-c 'import multiprocessing'");
	save("pool.py", "import multiprocessing, sys\n"
			"def work(n): return sum(range(n))\n"
			"if __name__ == '__main__':\n"
			"    for kind in 'fork', 'spawn', 'forkserver':\n"
			"        with multiprocessing.get_context(kind).Pool(3) as pool:\n"
			"            print(kind, sum(pool.map(work, [200000] * 10)))\n"
			"    print('done', file=sys.stderr)\n"
			"    sys.exit(3)\n");
	check_unchanged(PYTHON "pool.py", 3, "forkserver 199999000000\n");
}

static void a_shell_pipeline(UNUSED void **state)
{
	save("pipeline", "set -o pipefail\n"
			 "seq 200000 | sort -r --parallel=2 | gzip | gunzip | sha256sum\n"
			 "seq 20 | xargs -n 2 -P 4 echo | sort -n | paste -s\n"
			 "timeout 0.05 sleep 60; echo timeout $?\n"
			 "diff <(echo a) <(echo b) >&2\n"
			 "yes | head -n 2\n");
	check_unchanged("bash pipeline", 128 + SIGPIPE, "timeout 124\ny\ny\n");
}

static void git(UNUSED void **state)
{
	save("history",
	     "export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 GIT_{AUTHOR,COMMITTER}_NAME=test\n"
	     "export GIT_{AUTHOR,COMMITTER}_{EMAIL=test@localhost,DATE='1700000000 +0000'}\n"
	     "git init -q first && cd first\n"
	     "for i in 1 2 3; do seq ${i}0000 > $i.txt; git add .; git commit -qm \"add $i\"; done\n"
	     "git -c pack.threads=2 gc -q && git clone -q --no-local . ../second && cd ../second\n"
	     "git fsck && git log --stat && git grep --threads 2 -c 999\n"
	     "exec git diff --exit-code --stat HEAD~\n");
	check_unchanged("bash history", 1, "3.txt:");
}

/* It searches for similar messages in an OpenMP loop. */
static void msgmerge_with_openmp(UNUSED void **state)
{
	need("ldd \"$(command -v msgmerge)\" | grep -q libgomp");
	must_run("mkdir start; cd start;"
		 "seq 600 | sed 's/.*/msgid \"cannot open file &\"\\nmsgstr \"text &\"/' > old.po;"
		 "seq 600 | sed 's/.*/msgid \"cannot open the file &\"\\nmsgstr \"\"/' > new.pot");
	check_unchanged("env OMP_NUM_THREADS=4 msgmerge -q old.po new.pot", 0,
			"msgid \"cannot open the file 600\"\nmsgstr \"text 600\"");
}

static void mpi_ranks_that_talk(UNUSED void **state)
{
	need("mpirun --version | grep -q 'Open MPI' && " PYTHON "-c 'import mpi4py'");
	save("ranks.py", "from mpi4py import MPI\n"
			 "world = MPI.COMM_WORLD\n"
			 "parts = world.gather(sum(range(1000000 * world.rank)))\n"
			 "total = world.allreduce(world.rank + 1)\n"
			 "if world.rank == 0: print(parts, total)\n");
	check_unchanged(MPIRUN "--mca pml ob1 --mca btl self,vader " PYTHON "ranks.py", 0,
			"[0, 499999500000, 1999999000000] 6\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(python_with_each_kind_of_worker),
		TEST(a_shell_pipeline),
		TEST(git),
		TEST(msgmerge_with_openmp),
		TEST(mpi_ranks_that_talk),
	};

	return RUN_TESTS(tests, argc, argv);
}
