/* Moves a runner to the program that is now installed, with no pause and no run cut short.
 *
 * The process forks. The copy is the predecessor: it keeps the connection and the runs in progress,
 * takes no more, and exits after the last. The original, which is the one that systemd watches,
 * executes the new program. A socket between the two carries nothing but its end: from the
 * successor that is a request to stop, and from the predecessor the news that it has left. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct upgrade {
    char program[PATH_MAX];
    int predecessor; /* each -1 if there is none */
    int successor;
};

void upgrade_start(struct upgrade *upgrade);

/* True in the predecessor. It is false, with a complaint, if nothing has changed. */
bool upgrade_perform(struct upgrade *upgrade);

/* Never waits. Notes that the predecessor has left, and is true if the successor asks to stop. */
bool upgrade_hear(struct upgrade *upgrade);

void upgrade_stop_predecessor(const struct upgrade *upgrade);
