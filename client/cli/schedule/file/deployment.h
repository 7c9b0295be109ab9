/* Makes the daemon match a set of schedule files, in as many namespaces as they name.
 *
 * Call these in their order. Everything is planned before anything is changed. A file with a fault
 * is left out from then on, so a caller that wants all or nothing stops if there is one. */
#pragma once

#include "client/cli/schedule/file/plan.h"

/* Set the first three, add the sources, and zero the rest. A process makes one, which is
 * never freed, and nor is anything that it holds. */
struct deployment {
    struct link *link;
    bool prunes;
    bool is_offline; /* the daemon is a scratch one, which stands for every namespace */
    struct sources sources;

    struct schedule_owner caller; /* the link's own namespace */
    struct plan *plans;
    size_t count;
};

/* The files' faults are no failure here. */
enum status deployment_plan(struct deployment *deployment);

/* Whether any step would change something that is reported. */
bool deployment_has_changes(const struct deployment *deployment);

/* Sends the requests of these phases. A step that is refused is marked, and is a fault of its file.
 */
enum status deployment_send(struct deployment *deployment, enum step_phase first,
                            enum step_phase last);

/* Marks the removals as not made. */
void deployment_skip_removals(struct deployment *deployment);

/* Warns of programs that could not be started. */
void deployment_warn(const struct deployment *deployment);

/* Sees to a runner for each namespace that has commands. */
void deployment_ensure_runners(struct deployment *deployment);

/* Puts the link back in the namespace that it had. */
void deployment_leave(const struct deployment *deployment);
