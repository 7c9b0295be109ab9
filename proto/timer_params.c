#include "proto/timer_params.h"

const char *const lifetime_words[] = {"connection", "memory", "durable", NULL};
const char *const missed_words[] = {"coalesce", "all", "skip", NULL};
const char *const if_exists_words[] = {"replace", "update",   "keep", "ensure",
                                       "error",   "throttle", NULL};

const struct param timer_params[] = {
#define NUMBER_ROW(id, key, member, usual, ...) PARAM(key, __VA_ARGS__, .fallback = (usual)),
#define TEXT_ROW(id, key, member, ...) PARAM(key, __VA_ARGS__),
#define OWN_ROW(id, key, ...) PARAM(key, __VA_ARGS__),
#include "proto/timer_params.def"
};
