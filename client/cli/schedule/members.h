/* A timer object, or the params that set one, taken apart in one pass. */
#pragma once

#include "client/common/json.h"
#include "proto/timer_params.h"

#define SCHEDULE_PARAMS                                                                            \
    (PARAM_BIT(AFTER) | PARAM_BIT(AT) | PARAM_BIT(EVERY) | PARAM_BIT(CRON) | PARAM_BIT(CALENDAR) | \
     PARAM_BIT(REST) | PARAM_BIT(BOOT))
#define CALENDAR_PARAMS (PARAM_BIT(CRON) | PARAM_BIT(CALENDAR))

struct members {
    struct text values[TIMER_PARAM_COUNT]; /* as JSON; a null is absent */
    uint64_t given;                        /* a PARAM_BIT for each that is there */
};

#define MEMBER(members, id) ((members)->values[TIMER_PARAM_##id])

/* `object` may be absent. */
struct members members_of(struct text object);

/* The param of that name, or TIMER_PARAM_COUNT. */
enum timer_param members_find(struct text key);

/* Puts those of `wanted` that are there. */
void members_put(struct buffer *object, const struct members *members, uint64_t wanted);

/* Puts all that `source` has, params or not, except the params in `unwanted`. */
void members_copy(struct buffer *object, struct text source, uint64_t unwanted);

/* Whether the JSON value is the string `word`. */
bool members_value_is(struct text value, const char *word);

/* Reads a number or a string as the daemon would. False if it is absent or no duration. */
bool members_read_duration(struct text value, nanos *duration);
