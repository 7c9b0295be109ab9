/* Exports the driver's whole namespace, and imports it over connection 0. A refusal fails the test.
 */
#pragma once

#include "tests/unit/core/driver/driver.h"

void export_all(struct buffer *records);
void import_all(struct text records);
