/* timerctl top: the state that its keys change and its screen shows. */
#pragma once

#include "client/cli/commands/top/history.h"

enum mode {
    MODE_BROWSE,
    MODE_HELP,
    MODE_RUNS,
    MODE_FILTER, /* this and the rest ask a question on the bottom line */
    MODE_SHIFT,
    MODE_CANCEL,
    MODE_TRIGGER,
};

/* A timer, by id too, so that a key never changes one that has taken its name since. */
struct choice {
    struct phrase name;
    int64_t id;
};

struct top {
    struct source source;
    enum mode mode;
    struct buffer typed;
    struct choice target; /* of the question */

    struct choice chosen;
    size_t chosen_row; /* this and `first_row` index `source.timers` */
    size_t first_row;
    size_t page_rows;

    struct history history; /* of the target */
};

/* screen.c: takes over the terminal, or complains and is false. */
bool screen_open(void);
void screen_close(void);
void screen_draw(struct top *top);

enum keys {
    KEYS_NONE,
    KEYS_HANDLED,
    KEYS_QUIT,
};

/* keys.c: acts on all that has been typed. */
enum keys keys_read(struct top *top);

/* keys.c: keeps the choice on its timer while that is in view, and else on its row. */
void choice_follow(struct top *top);
