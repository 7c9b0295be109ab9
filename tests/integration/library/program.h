/* A test in the part of a program that uses libtimerd. */
#pragma once

#include <timerd.h>

#include "tests/integration/client/helpers.h"

/* How the program waits. A TEST_EACH over STYLE_COUNT tries both. */
enum style {
    BLOCKING,
    POLLED, /* it waits in its own poll(), and never in the library */
    STYLE_COUNT
};

/* Connects to $TIMERD_SOCKET until the test ends, with these flags of timerd_use_reconnect(). */
struct timerd *program_connect(enum style style, unsigned flags);

/* The next event must have this type. */
const struct timerd_event *program_next(struct timerd *timerd, enum timerd_event_type type);
#define program_next(...) AT_CALLER(program_next(__VA_ARGS__))

/* Waits as program_next() does, and gives what timerd_next() did. */
int program_try_next(struct timerd *timerd, const struct timerd_event **event);

/* Fails if an event comes before the reply to a new request. */
void program_expect_no_event(struct timerd *timerd);
#define program_expect_no_event(...) AT_CALLER(program_expect_no_event(__VA_ARGS__))
