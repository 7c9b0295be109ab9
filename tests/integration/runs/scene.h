/* A daemon on fake time, and a connection that sets commands and plays their runner. */
#pragma once

#include "tests/integration/client/helpers.h"

/* Starts the daemon, and takes the jobs of the queue "run". `daemon` may be NULL. */
struct client *scene_open(struct daemon **daemon);

/* Sets an hourly command as timerctl would. `more` has further params, as in ",'paused':true". */
void scene_set(struct client *runner, const char *name, const char *more);

/* Waits for the next job, passing over other notifications, and returns its token. */
const char *scene_await_job(struct client *runner);

/* Triggers the timer, and returns its job's token. */
const char *scene_start(struct client *runner, const char *name);

/* Reports output, which is written as in a JSON string, from pid 42 on the host db1. */
void scene_print(struct client *runner, const char *job, int offset, const char *output);

/* Ends the attempt as a command does that exits with this status. */
void scene_end(struct client *runner, const char *job, int exit, const char *output);

/* scene_start() and scene_end(). */
void scene_run(struct client *runner, const char *name, int exit, const char *output);
