/* Other programs, run with their output captured. Each is killed when the test ends. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "proto/nanos.h"
#include "tests/support/harness.h"

/* How long any helper waits. Generous, since only a failing test waits it out. */
#define PATIENCE (60 * SECOND)

/* A list of strings that ends in NULL. */
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED false
#endif

/* Who to be. Using one skips the test unless it runs as root. */
struct identity {
    uid_t uid;
    gid_t gid;
    const gid_t *groups;
    size_t group_count;
};

/* Every field may be left zero. */
struct process_options {
    const char *const *env; /* "KEY=value" sets and "KEY" unsets */
    const char *input;      /* standard input; else it is empty */
    const char *folder;     /* to run in */
    const struct identity *as;
    void (*prepare)(void); /* runs in the child, just before the program */
};

struct process {
    pid_t pid;
    bool ended;
    int status;      /* once ended: the exit code, or 128 + the signal */
    const char *out; /* the output as of the last wait */
    const char *err;
    const char *out_path;
    const char *err_path;
};

/* Starts argv[0], looked for in $PATH; it exits 127 if there is none. `options` may be NULL. */
struct process *process_start(const char *const *argv, const struct process_options *options);

/* Waits for the end, and returns `status`. */
int process_wait(struct process *process);

/* Starts and waits. */
struct process *process_run(const char *const *argv, const struct process_options *options);

/* Sends a signal, unless the process has ended. After SIGSTOP, waits until it has stopped. */
void process_signal(struct process *process, int signal);

/* Whether it has ended by now. */
bool process_ended(struct process *process);

/* Waits until standard output or standard error contains `text`. */
void process_await(struct process *process, const char *text);
#define process_await(...) AT_CALLER(process_await(__VA_ARGS__))

/* Skips the test unless it runs as root and may become other users. */
void require_root(void);

/* Skips the test unless `program` is in $PATH. */
void require_program(const char *program);

/* Makes this process `identity` for good; false on failure. For a forked child. */
bool become(const struct identity *identity);

/* The reading of CLOCK_MONOTONIC. */
nanos monotonic_now(void);

/* Polls, for a condition that has no event to wait on. */
#define WAIT_UNTIL(condition)                                                                      \
    for (const nanos since_ = AT_CALLER(monotonic_now()); !(condition);)                           \
    wait_a_moment(since_, #condition)
void wait_a_moment(nanos since, const char *awaited);
