/* A real terminal to type into and read: tmux, on a private socket. */
#pragma once

#include "tests/support/support.h"

struct terminal {
    const char *socket;
    const char *screen; /* as of the last look */
};

/* Runs `argv` at 80x24 in UTF-8, with the daemon's folder as its own and as $HOME, and with
 * timerctl in $PATH and pointed at the daemon. Skips the test if there is no tmux. */
struct terminal *terminal_open(const struct daemon *daemon, const char *const *argv);

/* Runs a tmux command, and returns what it printed. */
const char *terminal_ask(const struct terminal *terminal, const char *const *command);

/* Types text as it is, or presses one key by tmux's name for it. */
void terminal_type(const struct terminal *terminal, const char *text);
void terminal_press(const struct terminal *terminal, const char *key);

/* Waits until a line of the screen matches an extended regular expression, or none does. */
void terminal_await(struct terminal *terminal, const char *expression, bool present);
#define await_shown(terminal, expression) AT_CALLER(terminal_await(terminal, expression, true))
#define await_gone(terminal, expression) AT_CALLER(terminal_await(terminal, expression, false))

/* The setting of $PATH that finds the timerctl under test first. */
const char *path_with_timerctl(void);
