/* Commands whose lives a test can follow without knowing a pid, let alone signalling one. */
#pragma once

#include "tests/integration/client/helpers.h"

/* Two FIFOs. The processes of a script hold one open while they live, and can wait on the other. */
struct tether {
    const char *prelude; /* starts the script, and defines `arrive` and `linger` for it */
    int life;
    int gate;
};

struct tether *tether_new(void);

/* Whether the script has called `arrive`, and waiting until it has. Each call counts once. */
bool tether_take_arrival(const struct tether *tether);
void tether_await_arrival(const struct tether *tether);

/* Ends every `linger`, as the end of the test does. */
void tether_release(struct tether *tether);

/* Whether any process of a script that has arrived is still alive. */
bool tether_is_held(const struct tether *tether);

/* Sets a one-shot that runs a shell script at once. `flags` is NULL or ARGS(...). */
void set_script(const char *name, const char *script, const char *const *flags);

/* The same, for a script that uses the tether, and waits for its arrival. */
void start_tethered(const char *name, const struct tether *tether, const char *script,
                    const char *const *flags);

/* Sets a one-shot with one attempt and this payload, and returns its run once that has ended. */
json_t *run_payload(struct client *client, const char *payload);

/* Waits until the timer's last run matches, and returns that run. */
json_t *await_run(struct client *client, const char *name, const char *expected);

/* Starts a runner with these options, which may be NULL, and waits until it has taken its queues.
 */
struct process *start_runner(struct client *client, const struct process_options *options,
                             const char *const *arguments);

/* Sends SIGTERM, and expects exit status 0. */
struct process *stop_runner(struct process *runner);
