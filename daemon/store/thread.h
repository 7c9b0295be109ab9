/* Threads for what would block the event loop. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "proto/nanos.h"

/* The thread gets no signals. False, with errno set, on failure. */
bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* An eventfd that never blocks, or -1. */
int thread_new_signal(void);

/* Sleeps for that long. False, at once, if the eventfd `stop` is readable. */
bool thread_pause(int stop, nanos time);
