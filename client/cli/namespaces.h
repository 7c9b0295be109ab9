/* --all-users: one command, done in each namespace in turn. */
#pragma once

#include "client/cli/command.h"

#define FLAG_ALL_USERS FLAG("all-users", NULL, "for root: those of every user and group")

typedef enum status (*namespace_visit)(const struct invocation *invocation, struct link *link,
                                       void *context);

/* Visits the link's namespace or, with the flag, each through a link of its own, whose `label` then
 * names it. One failure does not spare the others, and the first gives the status. */
enum status namespaces_visit(const struct invocation *invocation, struct link *link,
                             namespace_visit visit, void *context);

/* Each does nothing special without a label. The first heads what is printed for people, and the
 * second prints a JSON object with the member "namespace". */
void namespaces_print_heading(const struct link *link);
void namespaces_print_json(const struct link *link, struct text object);
