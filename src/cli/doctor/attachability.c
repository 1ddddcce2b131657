/* Whether rocreg attach would work. */
#include <unistd.h>

#include "attach/assess.h"
#include "cli/doctor/diagnosis.h"

/* A process that has ended, or that we are tracing ourselves, cannot be asked. */
static const char *judge_by_shim(struct patient *patient)
{
	patient->attachable = patient_has_our_shim(patient);
	if (!patient->attachable)
		return "no: rocreg attach needs this shim; start it with rocreg run";
	if (patient_find_reason(patient, REASON_LISTENING, NULL))
		return "yes, while it runs, without ptrace";
	return "yes, while it runs, given the right to ptrace it or ROCP_TOOL_ATTACH=1";
}

static const char *ask_attacher(struct patient *patient)
{
	g_auto(attach_target_t) target = { 0 };
	g_autoptr(GError) error = NULL;

	patient->attachable = attach_assess(patient->pid, &target, &error);
	if (target.status.tracer == getpid())
		return judge_by_shim(patient);
	if (!patient->attachable)
		return phrase("no: %s", error->message);
	return target.route == ATTACH_ROUTE_SOCKET ? "yes, without ptrace" : "yes, by ptrace";
}

void attachability_assess(struct patient *patient)
{
	if (patient->life == LIFE_RUNNING)
		patient->attach = ask_attacher(patient);
	else if (patient->life != LIFE_FILES)
		patient->attach = judge_by_shim(patient);
}
