/* The statistics and the plan, on made-up experiments. */
#include <math.h>

#include "causal/disturbance.h"
#include "causal/plan.h"
#include "result.h"

static struct estimate estimate_of(GPtrArray *profile, const char *selected, int speedup)
{
	g_autoptr(analysis_t) analysis = analysis_new(profile);

	return must_find_estimate(
		must_find_curve(must_find_ranking(analysis, "round", false), selected), speedup);
}

static void curves_are_ranked_with_verdicts(UNUSED void **state)
{
	static const char *const names[] = { "big", "small", "noisy", "idle", "harmful" };
	static const double caps[] = { 30, 10, 20, 0, -20 };
	g_autoptr(GPtrArray) profile = results_new();
	struct run *run = results_add_run(profile);

	for (int i = 4; i >= 0; i--) {
		for (int speedup = 0; speedup <= 90; speedup += 10) {
			double period = 1e4 * (100 - (speedup ? MIN(speedup, caps[i]) : 0));

			made_up(run, names[i], speedup, period * (i == 2 ? 1.5 : 1.001));
			made_up(run, names[i], speedup, period * (i == 2 ? 0.5 : 0.999));
		}
	}

	g_autoptr(analysis_t) analysis = analysis_new(profile);
	const struct ranking *ranking = must_find_ranking(analysis, "round", false);
	static const enum verdict verdicts[] = { VERDICT_PAYS, VERDICT_PAYS, VERDICT_UNCLEAR,
						 VERDICT_NO_GAIN, VERDICT_HURTS };
	assert_int_equal(ranking->reference, 50);
	assert_float_equal(ranking->baseline, 1e6, 1);
	for (guint i = 0; i < ARRAY_SIZE(names); i++) {
		const struct curve *curve = ranking->curves->pdata[i];

		assert_string_equal(curve->selected, names[i]);
		assert_int_equal(curve->verdict, verdicts[i]);
		assert_float_equal(curve->at_reference.gain, caps[i], 0.01);
	}
	assert_int_equal(must_find_curve(ranking, "big")->best.speedup, 30);
}

static double normal(GRand *random)
{
	return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static void error_bars_hold_the_truth_19_times_in_20(UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int repeats = 2; repeats <= 32; repeats *= 4) {
		int covered = 0;

		for (int trial = 0; trial < 1000; trial++) {
			g_autoptr(GPtrArray) profile = results_new();
			struct run *run = results_add_run(profile);

			for (int i = 0; i < repeats; i++) {
				made_up(run, "f", 0, 1e6 + 3e4 * normal(random));
				made_up(run, "f", 20, 9e5 + 3e4 * normal(random));
			}

			struct estimate estimate = estimate_of(profile, "f", 20);
			covered += fabs(estimate.gain - 10) <= estimate.error;
		}
		assert_in_range(covered, 930, 975);
	}
}

static void runs_on_unlike_machines_add_up(UNUSED void **state)
{
	g_autoptr(GPtrArray) profile = results_new();
	struct run *quick = results_add_run(profile), *slow = results_add_run(profile);

	made_up(quick, "f", 0, 1000);
	made_up(quick, "f", 0, 1000);
	made_up(quick, "f", 50, 800);
	made_up(slow, "f", 0, 5000);
	made_up(slow, "f", 50, 4000);
	made_up(slow, "f", 50, 4000);
	assert_float_equal(estimate_of(profile, "f", 50).gain, 20, 0.001);
	assert_float_equal(estimate_of(profile, "f", 50).error, 0, 0.001);
	assert_int_equal(estimate_of(profile, "f", 50).experiments, 3);
}

static void one_experiment_has_no_error_bar_and_no_verdict(UNUSED void **state)
{
	g_autoptr(GPtrArray) profile = results_new();
	struct run *run = results_add_run(profile);

	made_up(run, "f", 0, 1000);
	made_up(run, "f", 50, 500);
	made_up(run, "without a baseline", 50, 500);

	g_autoptr(analysis_t) analysis = analysis_new(profile);
	const struct ranking *ranking = must_find_ranking(analysis, "round", false);
	assert_int_equal(ranking->curves->len, 1);
	assert_true(isnan(must_find_curve(ranking, "f")->at_reference.error));
	assert_int_equal(must_find_curve(ranking, "f")->verdict, VERDICT_UNCLEAR);
	assert_contains(analysis->notes->pdata[0], "too short");
}

static void code_of_one_phase_gains_only_that_phase(UNUSED void **state)
{
	g_autoptr(GPtrArray) profile = results_new();
	struct run *run = results_add_run(profile);
	struct sample_count count = { results_string("f"), 1000 };

	for (int speedup = 0; speedup <= 40; speedup += 40) {
		struct experiment *experiment = made_up(run, "f", speedup, 1000 - 10 * speedup);

		experiment->selected_samples = experiment->samples = 200;
	}
	g_array_append_val(run->sample_counts, count);
	run->samples = 1100;
	assert_float_equal(estimate_of(profile, "f", 40).gain, 40, 0.001);
	run->samples = 4000;
	assert_float_equal(estimate_of(profile, "f", 40).gain, 10, 0.001);
}

static void runs_of_an_earlier_build_are_left_out(UNUSED void **state)
{
	g_autoptr(GPtrArray) profile = results_new();

	for (int i = 2; i >= 1; i--) {
		struct run *run = results_add_run(profile);

		run->start = i;
		run->binary = results_string("/bin/program");
		run->build = results_string(i == 1 ? "old" : "new");
		made_up(run, "f", 0, 1000);
		made_up(run, "f", 50, i == 1 ? 500 : 1000);
	}

	g_autoptr(analysis_t) analysis = analysis_new(profile);
	assert_float_equal(estimate_of(profile, "f", 50).gain, 0, 0.001);
	assert_contains(analysis->notes->pdata[analysis->notes->len - 1],
			"1 earlier run is left out");
}

static guint experiments_kept(double usual_wait)
{
	g_autoptr(GPtrArray) profile = results_new();
	struct run *run = results_add_run(profile);

	for (int i = 0; i < 6; i++)
		made_up(run, "f", i % 2 * 50, 1000)->waited = usual_wait;
	made_up(run, "f", 0, 2000)->waited = usual_wait + 0.2;
	made_up(run, "f", 90, 2000)->waited = usual_wait + 0.2;
	disturbance_remove(run);
	return run->experiments->len;
}

static void a_disturbed_experiment_gives_way_to_an_undisturbed_repeat(UNUSED void **state)
{
	assert_int_equal(experiments_kept(0.01), 7);
	assert_int_equal(experiments_kept(0.3), 8);
}

static const char *speedups_of(const char *list)
{
	g_autoptr(GArray) speedups = speedups_parse(list, NULL);
	const char *result = "";

	for (guint i = 0; speedups && i < speedups->len; i++)
		result = text("%s %d", result, g_array_index(speedups, int, i));
	return speedups ? result : "refused";
}

static void speedups_are_read_as_people_type_them(UNUSED void **state)
{
	static const char *const bad[] = { "",
					   " , ",
					   "101",
					   "0.3",
					   "-5",
					   "30-10",
					   "10-",
					   "ten",
					   "10-20:0",
					   "10:5",
					   "99999999999999999999999" };

	assert_string_equal(speedups_of("0"), "");
	assert_string_equal(speedups_of(" 50%, 10 ,10,0,"), " 10 50");
	assert_string_equal(speedups_of("20-35;100"), " 20 25 30 35 100");
	assert_string_equal(speedups_of("0-50:20"), " 20 40");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_string_equal(speedups_of(bad[i]), "refused");
}

static const char *order_of(uint32_t seed, bool with_another)
{
	g_autoptr(GArray) speedups = speedups_parse("10-90:10", NULL);
	g_autoptr(plan_t) plan = plan_new(speedups, seed);
	const char *order = "";

	for (guint i = 0; i < speedups->len; i++) {
		if (with_another)
			plan_next_speedup(plan, "g");
		order = text("%s %d", order, plan_next_speedup(plan, "f"));
	}
	return order;
}

static void a_seed_fixes_the_order(UNUSED void **state)
{
	assert_string_equal(order_of(7, false), order_of(7, true));
	assert_string_not_equal(order_of(7, false), order_of(8, false));
	assert_true(starts_with(order_of(7, false), " 50"));
	for (int speedup = 10; speedup <= 90; speedup += 10)
		assert_int_equal(count_occurrences(order_of(7, false), text(" %d", speedup)), 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(curves_are_ranked_with_verdicts),
		TEST(error_bars_hold_the_truth_19_times_in_20),
		TEST(runs_on_unlike_machines_add_up),
		TEST(one_experiment_has_no_error_bar_and_no_verdict),
		TEST(code_of_one_phase_gains_only_that_phase),
		TEST(runs_of_an_earlier_build_are_left_out),
		TEST(a_disturbed_experiment_gives_way_to_an_undisturbed_repeat),
		TEST(speedups_are_read_as_people_type_them),
		TEST(a_seed_fixes_the_order),
	};

	return RUN_TESTS(tests, argc, argv);
}
