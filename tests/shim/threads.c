/* Registrations that meet: on several threads, inside one another, and across a fork. */
#include "shim/scene.h"

static int scene_with_sdk(void **state)
{
	int status = scene_setup(state);

	place("sdk", "path/librocprofiler-sdk.so");
	return status;
}

#undef SCENE
#define SCENE(function) cmocka_unit_test_setup_teardown(function, scene_with_sdk, test_teardown)

static void each_thread_returns_with_its_table_delivered(UNUSED void **state)
{
	const char *out =
		play(FORCE, HIP "thread register hsa+call hsa; thread register hip+call hip;"
				"thread register roctx+call roctx;"
				"thread register rccl+call rccl; join")
			.out;

	assert_int_equal(count_occurrences(out, ": 0\n"), 4);
	assert_int_equal(count_occurrences(out, " is sdk\n"), 4);
	assert_int_equal(count_occurrences(out, " gets "), 4);
}

static void a_nested_registration_is_queued(UNUSED void **state)
{
	assert_plays(FORCE,
		     "on path gets hip#0: register roctx, register hsa, invoke all, list;"
		     "on path gets roctx#0: register hsa;" HIP "register hip; call roctx",
		     "path gets hip#0|roctx: 0|hsa: 1|invoke: 2|list: hip roctx hsa|"
		     "path gets roctx#0|hsa: 0|path gets hsa#1|hip: 0|roctx is sdk");
}

static void a_thread_gives_up_waiting_and_leaves_its_table_queued(UNUSED void **state)
{
	place("runtime", "path/libeager.so");
	assert_plays(FORCE,
		     "on path gets hip#0: pause;" HIP "thread register hip; await; use libeager.so;"
		     "call rccl; resume; join; call rccl",
		     "path gets hip#0|rccl is runtime|path gets rccl#0|hip: 0|rccl is sdk");
}

static void a_child_forked_mid_delivery_only_stores(UNUSED void **state)
{
	assert_plays(FORCE,
		     "on path gets hip#0: pause;" HIP "thread register hip; await;"
		     "fork register hsa+invoke all+subscribe a+list; resume; join",
		     "path gets hip#0|hsa: 1|invoke: 0|list: hip hsa|hip: 0");
}

static void an_ordinary_child_works_like_its_parent(UNUSED void **state)
{
	assert_plays(FORCE, HIP "thread list; join; fork register hip",
		     "list:|path gets hip#0|hip: 0");
}

static void a_child_forked_while_the_loader_is_locked_does_not_hang(UNUSED void **state)
{
	skip_if_sanitized();
	assert_plays("",
		     HIP "subscribe a; register hip; thread pause_in_loader; await;"
			 "fork register hsa; resume; join",
		     "a gets hip#0|hip: 1|a gets hsa#0|hsa: 1");
}

static void such_a_child_says_why_it_starts_no_tool(UNUSED void **state)
{
	skip_if_sanitized();
	if (target_is_musl())
		skip();
	assert_contains(play("ROCP_TOOL_LIBRARIES=a.so",
			     HIP "thread pause_in_loader; await; fork register hsa; resume; join")
				.err,
			"no tool is started: this process was forked while another thread");
}

static void a_cancelled_thread_finishes_its_delivery(UNUSED void **state)
{
	skip_if_sanitized();
	assert_contains(play(FORCE, "on path gets hip#0: pause;" HIP "thread register hip; await;"
				    "cancel; resume; join; register hsa")
				.out,
			"path gets hsa#0\nhsa: 0\n");
}

static void unsubscribe_reports_a_callback_that_will_not_end(UNUSED void **state)
{
	assert_plays("",
		     "on a gets hip#0: pause;" HIP "subscribe a; thread register hip; await;"
		     "unsubscribe a; resume; join",
		     "a gets hip#0|unsubscribe: 2|hip: 1");
}

static void nothing_is_lost_under_stress(UNUSED void **state)
{
	place("runtime", "path/libeager1.so");
	place("runtime", "path/libeager2.so");
	for (int i = 0; i < 3; i++)
		assert_prints(launch("", "stress", "libeager1.so libeager2.so"), "ok");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCENE(each_thread_returns_with_its_table_delivered),
		SCENE(a_nested_registration_is_queued),
		SCENE(a_thread_gives_up_waiting_and_leaves_its_table_queued),
		SCENE(a_child_forked_mid_delivery_only_stores),
		SCENE(an_ordinary_child_works_like_its_parent),
		SCENE(a_child_forked_while_the_loader_is_locked_does_not_hang),
		SCENE(such_a_child_says_why_it_starts_no_tool),
		SCENE(a_cancelled_thread_finishes_its_delivery),
		SCENE(unsubscribe_reports_a_callback_that_will_not_end),
		SCENE(nothing_is_lost_under_stress),
	};

	return RUN_TESTS(tests, argc, argv);
}
