/* Prints what a deployment has done, or would do. */
#pragma once

#include "client/cli/schedule/file/deployment.h"

/* Steps that have failed are left out. */
void report_print(const struct deployment *deployment);
