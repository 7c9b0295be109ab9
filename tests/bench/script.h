/* Requests that are written out before the clock starts, then played to a server. */
#pragma once

#include "tests/bench/systems/system.h"

/* A delay that no trial sees the end of. */
#define FAR_OFF HOUR

/* Start with {.trial = ...}. */
struct script {
    const struct trial *trial;
    struct buffer text;
    struct buffer ends; /* of each request in `text`, as size_t */
    size_t count;
    unsigned short seed[3];
    bool replaces; /* every name is already taken */
};

/* Adds one request; the script gives it its place. */
void script_add(struct script *script, struct order order);

/* Sets `count` timers that are like `first`, and numbered on from it. */
struct script script_of(const struct trial *trial, size_t count, struct order first);

struct text script_request(const struct script *script, size_t place);

/* Sends every request and checks every reply. Gives the time from first to last. */
nanos script_play(const struct script *script, struct link *link);

/* Sets the trial's `count` of far-off timers. */
void fill(const struct trial *trial, struct link *link);

/* Fails unless the server says that it holds exactly `count` timers. */
void expect_held(const struct trial *trial, struct link *link, uint64_t count);

/* Ticks off timers as they are heard of. */
struct tally {
    uint64_t first;
    size_t count;
    size_t marked;
    bool *seen;
};

struct tally tally_of(uint64_t first, size_t count);

/* Gives the timer's place from `first`. Fails if it is unknown, or was marked before. */
size_t tally_mark(struct tally *tally, uint64_t number);
