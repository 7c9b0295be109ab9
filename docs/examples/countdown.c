/* Counts down from three, blocking between firings. */
#include <inttypes.h>
#include <stdio.h>

#include <timerd.h>

static int64_t count_down(struct timerd *timerd)
{
    const struct timerd_timer timer =
        TIMERD_TIMER(.name = "countdown", .every_ns = 200 * TIMERD_MILLISECOND, .times = 3,
                     .missed = "all", .lifetime = "connection");
    /* Subscribing first means that no firing can be missed. */
    int64_t status = timerd_subscribe(timerd, timer.name, 0);
    if (status >= 0)
        status = timerd_set(timerd, &timer, NULL);

    while (status >= 0) {
        const struct timerd_event *event;
        status = timerd_next(timerd, -1, &event);
        if (status > 0 && event->type == TIMERD_EVENT_FIRED) {
            printf("%" PRId64 "\n", timer.times + 1 - event->seq);
            if (event->last)
                break;
        }
    }
    return status;
}

int main(void)
{
    struct timerd *timerd = timerd_connect(NULL);
    if (!timerd) {
        perror("cannot reach timerd");
        return 1;
    }
    const int64_t status = count_down(timerd);
    if (status < 0)
        fprintf(stderr, "%s\n", timerd_error_message(timerd));
    timerd_close(timerd);
    return status < 0;
}
