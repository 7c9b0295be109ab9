/* The ways in which a trial measures. Each says what the trial's `count` counts. */
#pragma once

#include "tests/bench/trial.h"

/* Sets `count` far-off timers. */
void measure_sets(const struct trial *trial, struct figures *figures);

/* The same, from `waiting_clients` connections that each await a reply before their next set. */
void measure_clients(const struct trial *trial, struct figures *figures);

/* Replaces a tenth as many timers, picked at random among `count`. */
void measure_replaces(const struct trial *trial, struct figures *figures);

/* Restarts a server that has `count` timers stored. */
void measure_start_up(const struct trial *trial, struct figures *figures);

/* Watches a server that holds `count` far-off timers. */
void measure_idle(const struct trial *trial, struct figures *figures);

/* Watches the disk while one timer, with a payload of `count` bytes, fires each second. */
void measure_written(const struct trial *trial, struct figures *figures);

/* Has `count` clients of timerd resume at once. */
void measure_resume(const struct trial *trial, struct figures *figures);

/* Hears `count` timers that are due at one instant. */
void measure_burst(const struct trial *trial, struct figures *figures);

/* Takes and acknowledges `count` ready jobs. */
void measure_jobs(const struct trial *trial, struct figures *figures);

/* Does a twentieth of `count` ready jobs, while other workers keep nine tenths of the keys at their
 * limit. With no keys, those workers hold as many jobs as they would with ten jobs a key. */
void measure_keys(const struct trial *trial, struct figures *figures);

/* Pauses, resumes and cancels `count` timers whose jobs are ready. */
void measure_clearing(const struct trial *trial, struct figures *figures);

/* Hears a thousand firings a second, while `count` other timers wait or are worked on. */
void measure_lateness(const struct trial *trial, struct figures *figures);

/* Has timerd deliver `count` firings of 4,000 names. */
void measure_subscribers(const struct trial *trial, struct figures *figures);
