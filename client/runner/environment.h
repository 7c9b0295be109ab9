/* The variables and the folder that a command starts with. For the new process: nothing is freed.
 */
#pragma once

#include "client/runner/child.h"

/* Enters the folder and sets the variables. False, with a complaint, if the command must not run.
 */
bool environment_prepare(const struct child_plan *plan);

/* A JSON string's contents, or any other value's JSON. So that nothing is cut short, a string that
 * holds a NUL stays JSON too. */
const char *environment_string(struct text value);
