/* Prints "idle" whenever its input has been quiet for half a second. One poll() waits for both. */
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include <timerd.h>

/* Handles all that has arrived, without blocking. False if something failed. */
static bool drain(struct timerd *timerd)
{
    const struct timerd_event *event;
    int status;
    while ((status = timerd_next(timerd, 0, &event)) > 0) {
        if (event->type == TIMERD_EVENT_REPLY && event->status < 0) {
            fprintf(stderr, "%s\n", event->message);
            return false;
        }
        if (event->type == TIMERD_EVENT_FIRED) {
            puts("idle");
            fflush(stdout);
        }
    }
    if (status < 0)
        fprintf(stderr, "%s\n", timerd_error_message(timerd));
    return status == 0;
}

int main(void)
{
    struct timerd *timerd = timerd_connect(NULL);
    if (!timerd) {
        perror("cannot reach timerd");
        return 1;
    }
    const struct timerd_timer timer =
        TIMERD_TIMER(.name = "idle", .after_ns = TIMERD_SECOND / 2, .lifetime = "connection");
    timerd_use_async(timerd, 1); /* requests return at once, and their replies are events */
    timerd_subscribe(timerd, timer.name, 0);

    bool is_well;
    while ((is_well = drain(timerd))) {
        struct pollfd watched[] = {
            {STDIN_FILENO, POLLIN, 0},
            {timerd_fd(timerd), timerd_poll_events(timerd), 0},
        };
        char input[4096];
        if (poll(watched, 2, -1) <= 0 || !watched[0].revents)
            continue;
        if (read(STDIN_FILENO, input, sizeof input) <= 0)
            break;
        timerd_set(timerd, &timer, NULL); /* setting it again starts the wait over */
    }
    timerd_close(timerd);
    return !is_well;
}
