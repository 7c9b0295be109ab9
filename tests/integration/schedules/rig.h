/* What the tests of schedules share. Each test has a folder, which is also timerctl's $HOME. */
#pragma once

#include "tests/integration/client/helpers.h"

/* Starts the daemon that timerctl is then given, on fake time, and connects to it. */
struct client *rig_serve(void);

const char *rig_home(void);

/* Writes a file into the home folder, and returns its path. */
const char *rig_file(const char *name, const char *text);

/* The same for a stand-in program, which is then first in the $PATH of timerctl and its runner. */
void rig_program(const char *name, const char *script);

/* Starts timerctl in the home folder. `input` may be NULL. */
struct process *rig_start(const char *input, const char *const *arguments);

/* Runs timerctl in the home folder with this input. It must exit with `status`. */
struct process *rig_feed(const char *input, int status, const char *const *arguments);
#define feed(input, status, ...) AT_CALLER(rig_feed(input, status, ARGS(__VA_ARGS__)))

/* The same with no input. */
#define command(status, ...) feed(NULL, status, __VA_ARGS__)

/* Applies a schedule file, which must succeed, and returns the report. */
#define apply(text) output_of(feed(text, 0, "apply", "-"))

/* Starts a runner, and waits until it is attached. */
void rig_start_runner(struct client *client);

/* Triggers a timer and returns it once its command has succeeded. */
json_t *rig_run(struct client *client, const char *name);

/* Fails unless there is no such timer. */
#define expect_absent(client, name)                                                                \
    expect_refusal(client, "not_found", NULL, "timer.get", "{'name':'%s'}", name)
