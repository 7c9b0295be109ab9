/* Tests as transcripts: a command in words, and the events and result that it must give.
 *
 *     EXPECT("set tea after=3m", "tea created");
 *     EXPECT("pass 5m", "tea #1 due 180 last");
 *
 * The tables in requests.c and script.c list the commands. After each, the work that is due is done
 * (unless it has the word "busy") and the invariants are checked. Unix times are written as seconds
 * from DRIVER_EPOCH, and a refusal as its kind and param. The first command starts the driver. */
#pragma once

#include "tests/unit/core/driver/driver.h"

/* All that the command gave, joined by "; ". It lasts until the next command. */
const char *script_run(const char *command);

void script_expect(const char *command, const char *expected);
void script_do(const char *command);

/* Starts again with an empty core. */
void script_reset(void);

#define EXPECT(command, expected) AT_CALLER(script_expect(command, expected))

/* For a command that only has to succeed. */
#define DO(command) AT_CALLER(script_do(command))
