/* What would make one namespace match its schedule files. Making a plan changes nothing.
 *
 * Only the daemon knows every rule, and each value's one spelling. So each step is first sent to it
 * as a dry run, and a refusal is a fault of that step's file. */
#pragma once

#include "client/cli/schedule/file/sources.h"
#include "client/cli/schedule/file/step.h"

/* Set the first two, and zero the rest. */
struct plan {
    struct link *link;
    struct schedule_owner owner;

    struct step *steps; /* the queues, the timers in their files' order, and then the removals */
    size_t count;
    json_t *by_name; /* the index of each timer's step, or null if its file has a fault */
    bool has_commands;
};

/* Plans for the owner's files. The link must be in that namespace. Faults are complained of and
 * counted in their files, and are no failure here. */
enum status plan_make(struct plan *plan, const struct sources *sources);

/* Appends a step, which moves the others. */
struct step *plan_add(struct plan *plan, struct step step);
