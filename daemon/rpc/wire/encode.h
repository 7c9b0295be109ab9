/* The JSON of what the daemon sends, written directly. */
#pragma once

#include "daemon/core/state/jobs/job.h"
#include "proto/emit.h"

/* Appends `,"key":` and a value. */
#define FIELD(out, key, emit, value) (EMIT(out, ",\"" key "\":"), emit(out, value))

/* The same for the first member of an object, with its opening brace. */
#define OPEN(out, key, emit, value) (EMIT(out, "{\"" key "\":"), emit(out, value))

/* A reply up to and including its id, which is JSON text, or absent for null. */
void encode_reply_head(struct buffer *out, struct text id);

/* The rest of a reply that is an error. */
void encode_error(struct buffer *out, const struct fault *fault);

void encode_timer(struct buffer *out, const struct timer *timer);

/* The same, with `counts` if it has a history. */
void encode_counted_timer(struct buffer *out, const struct timer *timer);

void encode_skip(struct buffer *out, const struct skip *skip);
void encode_clock(struct buffer *out, const struct clock *clock);
void encode_frame(struct buffer *out, int64_t frame);

/* Whether it waits, and no worker that could take it is there. */
bool encode_job_is_unserved(const struct job *job);

/* Seconds, or null for NEVER. */
void encode_remaining(struct buffer *out, nanos remaining);

/* All that timer.fired says, so that it can be encoded when the timer has gone. */
struct fired {
    uint64_t id;
    struct text name;
    struct text clock; /* absent on a kernel clock */
    struct text head;  /* the name that it follows, if that caused it */
    struct text payload;
    struct firing firing;
};

/* The text is borrowed from the timer. */
struct fired encode_fired_of(const struct timer *timer, const struct firing *firing);

/* What timer.changed calls a change. */
const char *encode_change_word(enum event_kind kind);

/* These are whole lines. */
void encode_fired(struct buffer *out, const struct fired *fired);
void encode_event(struct buffer *out, const struct event *event);
void encode_dropped(struct buffer *out, uint64_t count);
