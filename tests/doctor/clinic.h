/* Has the doctor examine the player of shim/scene.h, and checks its report. */
#pragma once

#include "shim/scene.h"

#define DOCTOR ROCREG "doctor "
#define TOOL "ROCP_TOOL_LIBRARIES=./libtool.so"
#define PLAYER "\"$FIXTURES/shim-player\" "
#define REGISTER_HIP HIP "register hip"

/* LeakSanitizer cannot work in a process that is traced. */
#define TRACEABLE "env ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 "

/* A scene in which "local ./NAME" in a script does what fixtures/actor.c lists. */
#define CASE(function) cmocka_unit_test_setup_teardown(function, clinic_setup, test_teardown)
int clinic_setup(void **state);

/* Puts a stand-in for AMD's shim in the place of ours, and a tool that suits it in libtool.so. */
void use_amd_shim(void);

/* Copies a stand-in, and marks it as built for IBM Z. */
void place_foreign(const char *fixture, const char *path);

/* The report is in `out`. The player's own output is dropped. */
struct outcome examine(const char *variables, const char *script);
struct outcome examine_program(const char *variables, const char *options, const char *program,
			       const char *script);

/* Returns `process` once it has printed the line "ready". */
struct process *await_ready(struct process *process);

/* Evaluates a Python expression on `report`, parsed from JSON. */
const char *query(const char *json, const char *expression);

/* Without a problem, the status is the command's. */
#define assert_healthy(result) assert_healthy_with(result, 0)
#define assert_healthy_with(result, status) \
	check_verdict(result, NULL, NULL, status, __FILE__, __LINE__)

/* There is just one problem, whose line holds `problem` and whose remedy holds `remedy`. */
#define assert_problem(result, problem, remedy) \
	check_verdict(result, problem, remedy, 0, __FILE__, __LINE__)
void check_verdict(struct outcome result, const char *problem, const char *remedy, int status,
		   const char *file, int line);
