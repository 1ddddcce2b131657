/* All the patients of one run of the doctor, and what can be said only of them together. */
#pragma once

#include "cli/doctor/patient.h"

typedef struct visit {
	GPtrArray *patients;   /* those with a runtime; after visit_conclude, those to show */
	GPtrArray *bystanders; /* of the others, one for each fingerprint */
	GPtrArray *findings;
	size_t count;       /* of all that were looked at */
	pid_t root;         /* the process that was asked about, or 0 */
	int command_status; /* as a shell gives it; -1 without a command */
} visit_t;

struct visit *visit_new(void);
void visit_free(struct visit *visit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(visit_t, visit_free)

/* Takes over the patient. */
void visit_admit(struct visit *visit, struct patient *patient);
void visit_note(struct visit *visit, const char *id, const char *text, const char *remedy);

/* Chooses the patients to show, and gathers their findings: problems first, each once. */
void visit_conclude(struct visit *visit);

struct finding;
bool patient_has_finding(const struct patient *patient, const struct finding *finding);

/* The variables that bear on profiling, as NAME=VALUE, sorted. They belong to the patient. */
GPtrArray *patient_list_settings(const struct patient *patient);

void print_text(GString *out, const struct visit *visit, bool with_decisions);
void print_json(GString *out, const struct visit *visit);
