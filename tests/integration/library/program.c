#include "tests/integration/library/program.h"

#include <poll.h>

#define PATIENCE_MS ((int)(PATIENCE / MILLISECOND))

static enum style chosen_style;

static void close_connection(void *timerd)
{
    timerd_close(timerd);
}

struct timerd *program_connect(enum style style, unsigned flags)
{
    struct timerd *timerd = timerd_connect(NULL);
    ck_assert_ptr_nonnull(timerd);
    test_defer(close_connection, timerd);
    ck_assert_int_eq(timerd_use_reconnect(timerd, flags), TIMERD_OK);
    chosen_style = style;
    return timerd;
}

int program_try_next(struct timerd *timerd, const struct timerd_event **event)
{
    if (chosen_style == BLOCKING)
        return timerd_next(timerd, PATIENCE_MS, event);
    int returned;
    do {
        struct pollfd watched = {timerd_fd(timerd), timerd_poll_events(timerd), 0};
        if (poll(&watched, 1, PATIENCE_MS) != 1 || (watched.revents & POLLNVAL))
            test_fail("the descriptor never became ready");
    } while ((returned = timerd_next(timerd, 0, event)) == 0);
    return returned;
}

const struct timerd_event *(program_next)(struct timerd *timerd, enum timerd_event_type type)
{
    const struct timerd_event *event;
    const int returned = program_try_next(timerd, &event);
    if (returned != 1)
        test_fail("no event, but %d: %s", returned, timerd_error_message(timerd));
    if (event->type != (int32_t)type)
        test_fail("an event of type %d, not %d: %s", event->type, type, event->json);
    return event;
}

void(program_expect_no_event)(struct timerd *timerd)
{
    const int64_t request = timerd_send(timerd, "daemon.info", NULL);
    if ((program_next)(timerd, TIMERD_EVENT_REPLY)->request != request)
        test_fail("the reply to another request came first");
}
