/* The real daemon, on a private socket and state folder. One that is still running when the test
 * ends is stopped as by daemon_stop, so that a crash or a sanitizer's report fails the test. */
#pragma once

#include "tests/support/process.h"

/* Every field may be changed before a launch, and the first four left zero. */
struct daemon {
    const char *const *flags; /* besides --socket and --state-dir */
    const char *const *env;   /* as in process_options */
    const struct identity *as;
    void (*prepare)(void); /* as in process_options */
    const char *folder;    /* holds the next two, and is free for the test's own files */
    const char *socket;
    const char *state_dir;
    bool default_paths;      /* give neither --socket nor --state-dir */
    struct process *process; /* of the latest launch */
};

/* A daemon that is not running yet. */
struct daemon *daemon_new(void);

/* Starts it, or starts it again, and waits until it serves. */
void daemon_launch(struct daemon *daemon);

/* The same, but false if it exits instead; `process` then has its status and output. */
bool daemon_try_launch(struct daemon *daemon);

/* daemon_new and daemon_launch. `flags` is NULL or ARGS(...). */
struct daemon *daemon_start(const char *const *flags);

/* Where daemon_start_fake starts: Tuesday 2030-01-01, at midnight UTC. */
#define FAKE_START 1893456000LL

/* daemon_start on fake time, which stands still until advance_time (client.h). */
struct daemon *daemon_start_fake(const char *const *flags);

/* Sends SIGTERM, and fails unless it exits 0. */
void daemon_stop(struct daemon *daemon);

/* Sends SIGKILL, and waits until it is gone. Fails if it had already ended in another way. */
void daemon_kill(struct daemon *daemon);

/* daemon_stop and daemon_launch. */
void daemon_restart(struct daemon *daemon);

/* What the latest launch has logged so far. */
const char *daemon_log(const struct daemon *daemon);
