/* The params of timer.set as a table, made from the rows in timer_params.def. */
#pragma once

#include "proto/nanos.h"
#include "proto/param.h"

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
};

/* The protocol's words for the three enums above, in order and ending in NULL. */
extern const char *const lifetime_words[];
extern const char *const missed_words[];
extern const char *const if_exists_words[];

#define NO_PERIOD INT64_C(-1)
#define DEFAULT_GRACE SECOND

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
