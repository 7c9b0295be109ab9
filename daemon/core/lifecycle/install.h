/* How a timer enters its namespace, in two stages. Preparing takes all that the timer will ever
 * need, and changes nothing that a client can see. Taking the name then cannot fail. */
#pragma once

#include "daemon/core/state/timer.h"

/* Call it within a quota trial, and follow it with one of the next three. */
struct timer *install_prepare(struct clock *clock, struct table_key key,
                              const struct timer_spec *spec, enum timer_form least,
                              struct fault *fault);

void install_discard(struct timer *timer);

/* Gives it a new id, and the place of `old` if that is not NULL. */
void install_take_name(struct timer *timer, struct timer *old, struct owner *owner);

/* For a timer that has an id, and whose name is free. */
void install_with_id(struct timer *timer, uint64_t id, bool withdrawn);

/* Passes on the runs of the timer that it is about to replace, which may be NULL. */
void install_inherit(struct timer *timer, struct timer *old);

/* What replacing it would free, apart from its runs. Takes NULL. */
size_t install_credit_for(const struct timer *timer);
