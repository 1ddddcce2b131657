#include "cli/doctor/diagnosis.h"

void attachability_assess(struct patient *patient)
{
	patient->attach = NULL;
}
