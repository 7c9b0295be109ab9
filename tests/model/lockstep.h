/* Holds the core and the naive scheduler to the same facts, step by step. */
#pragma once

#include "tests/model/observe.h"

extern struct naive naive;

void lockstep_start(uint64_t seed);

/* A number below `bound`, and a chance of one in `odds`. */
int pick(int bound);
bool one_in(int odds);

/* The value with a chance of one in `odds`, and otherwise NONE. */
int64_t maybe(int odds, int64_t value);

/* A short time, from few enough values that deadlines often tie. */
nanos pick_time(int most_tens_of_seconds);

/* Adds to the history that a failure prints. */
__attribute__((format(printf, 1, 2))) void note_step(const char *format, ...);
_Noreturn void disagree(const char *problem);

/* `fault` is read only if the core refused. */
enum answer answer_of(bool succeeded, const struct fault *fault);

/* For after both have been given the same request. */
void compare(enum answer real, enum answer expected);

/* For after a step of the core's own choosing: it must have done nothing, or one of the `choices`
 * that `attempt` offers. The naive scheduler then does the same. */
void follow(bool (*attempt)(struct naive *naive, int subject, int choice), int subject,
            int choices);

/* Prints how often each kind of event was compared, and fails if one never was. */
void lockstep_report(void);
