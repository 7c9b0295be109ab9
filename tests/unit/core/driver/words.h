/* Reads the words of a test's command. A word that makes no sense fails the test. */
#pragma once

#include "daemon/core/state/clock.h"

struct words {
    int count;
    const char *at[24]; /* NULL past the last */
    char text[1024];
};

/* Splits at spaces. Within a word, '_' stands for a space. */
void words_split(struct words *words, const char *line);

/* The value of the word "key=value", or NULL. */
const char *words_option(const struct words *words, const char *key);
nanos words_duration(const struct words *words, const char *key, nanos usual);
int64_t words_integer(const struct words *words, const char *key, int64_t usual);
bool words_have(const struct words *words, const char *word);

/* The place in `choices` of an option's value, or `usual` if it is not given. */
int words_choice(const struct words *words, const char *key, const char *const *choices, int usual);

nanos word_duration(const char *word);

/* A date in UTC, or a signed duration from DRIVER_EPOCH. */
nanos word_instant(const char *word);

/* From "set NAME PARAM=VALUE...". It borrows from `words`. */
struct timer_spec words_timer_spec(const struct words *words);

/* The same, over the params that `spec` has. */
void words_change_spec(const struct words *words, struct timer_spec *spec);

struct clock_spec words_clock_spec(const struct words *words);

/* Gives a spec the dates of its expression. They last until the next call. */
void words_parse_dates(struct timer_spec *spec);
