/* The params of timer.set as a table, made from the rows in timer_params.def. */
#pragma once

#include "proto/nanos.h"
#include "proto/param.h"
#include "proto/protocol.h"

/* Longer lifetimes compare greater. */
enum lifetime {
    LIFETIME_CONNECTION,
    LIFETIME_MEMORY,
    LIFETIME_DURABLE,
    LIFETIME_DEFAULT, /* as long as the timer's clock allows */
};

enum missed {
    MISSED_COALESCE,
    MISSED_ALL,
    MISSED_SKIP,
};

enum if_exists {
    IF_EXISTS_REPLACE,
    IF_EXISTS_UPDATE,
    IF_EXISTS_KEEP,
    IF_EXISTS_ENSURE,
    IF_EXISTS_ERROR,
    IF_EXISTS_THROTTLE,
};

/* The protocol's words for the three enums above, in order and ending in NULL. */
extern const char *const lifetime_words[];
extern const char *const missed_words[];
extern const char *const if_exists_words[];

#define NO_PERIOD INT64_C(-1)
#define NO_START INT64_C(-1)
#define USUAL_GRACE INT64_C(-1) /* which depends on whether the timer has a queue */

enum timer_param {
#define NUMBER_ROW(id, ...) TIMER_PARAM_##id,
#define TEXT_ROW NUMBER_ROW
#define OWN_ROW NUMBER_ROW
#include "proto/timer_params.def"
    TIMER_PARAM_COUNT
};

/* A set of params has a bit for each. */
#define PARAM_BIT(id) (UINT64_C(1) << TIMER_PARAM_##id)

extern const struct param timer_params[TIMER_PARAM_COUNT];

/* What a param means for the timer's schedule. */
enum param_trait {
    TRAIT_SCHEDULE = 1 << 0, /* a timer needs at least one of these */
    TRAIT_STARTS = 1 << 1,   /* it places the first occurrence, so a timer has at most one */
    TRAIT_REPEATS = 1 << 2,
    TRAIT_REALTIME = 1 << 3,       /* it needs the realtime clock */
    TRAIT_CALENDAR = 1 << 4,       /* it is an expression, read in `tz` */
    TRAIT_OF_DATES_AHEAD = 1 << 5, /* it means nothing once no occurrence is left */
};

#define TRAITS_OF_CALENDAR                                                                         \
    (TRAIT_SCHEDULE | TRAIT_STARTS | TRAIT_REPEATS | TRAIT_REALTIME | TRAIT_CALENDAR)

/* The params that have all of `traits`, as PARAM_BITs. It compiles to a constant. */
static inline __attribute__((always_inline)) uint64_t timer_params_with(unsigned traits)
{
    uint64_t params = 0;
#define OWN_ROW(id, key, ...)                                                                      \
    params |= ((struct param){.type = __VA_ARGS__}.traits & traits) == traits ? PARAM_BIT(id) : 0;
#define NUMBER_ROW(id, key, member, usual, ...) OWN_ROW(id, key, __VA_ARGS__)
#define TEXT_ROW(id, key, member, ...) OWN_ROW(id, key, __VA_ARGS__)
#include "proto/timer_params.def"
    return params;
}
