/* Sets of timer params, with a PARAM_BIT for each, and the members of an object that they pick. */
#pragma once

#include "client/common/json.h"
#include "proto/timer_params.h"

#define CALENDAR_PARAMS timer_params_with(TRAIT_CALENDAR)
#define ZONED_PARAMS (CALENDAR_PARAMS | PARAM_BIT(EXCLUDE)) /* are read in `tz` for good */
#define REPEATING_PARAMS timer_params_with(TRAIT_REPEATS)
#define SCHEDULE_PARAMS timer_params_with(TRAIT_SCHEDULE)
/* Stands for every member that is no param. */
#define OTHER_MEMBERS PARAM_BIT(COUNT)

/* The bit of the param of that name, or OTHER_MEMBERS. */
uint64_t param_set_named(struct text name);

/* Those that the object has, other than as null. */
uint64_t param_set_of(struct text object);

/* Puts those of the source's members that are in `wanted`. */
void param_set_copy(struct buffer *object, struct text source, uint64_t wanted);

/* Puts their names as the param `unset`, if there are any. */
void param_set_put_unset(struct buffer *object, uint64_t set);
