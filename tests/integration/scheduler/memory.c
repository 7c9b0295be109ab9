/* What timers cost the process, and that it is given back. */
#include "tests/integration/daemon/scene.h"

/* Enough that a quarter of the smallest kind is above the 2 MiB that malloc may keep. */
#define TIMERS 75000

static struct daemon *measurable_daemon(void)
{
    if (SANITIZED)
        test_skip("a sanitizer brings its own allocator");
    return daemon_start(NULL);
}

static long long resident_bytes(const struct daemon *daemon)
{
    return status_field(daemon, "RssAnon") * (long long)KIB;
}

TEST_EACH(cancelled_timers_give_their_memory_back, 3)
{
    const char *const kinds[] = {
        "'every':'1h'",
        "'every':'1h','queue':'q','payload':'short'",
        test_format("'after':'1h','payload':'%s'", repeat("x", 500)),
    };
    struct daemon *daemon = measurable_daemon();
    struct client *client = client_connect(daemon);
    const long long empty = resident_bytes(daemon);
    fill(client, "t", TIMERS, test_format("'lifetime':'memory',%s", kinds[_i]));
    const long long full = resident_bytes(daemon);
    /* This one is made last, so that it lies above the others in malloc's heap. */
    call(client, "timer.set", "{'name':'last','after':'1h','payload':'%s'}", repeat("x", 5000));
    expect_count(TIMERS, client, "timer.cancel", "{'match':'t*'}");
    WAIT_UNTIL(resident_bytes(daemon) - empty < (full - empty) / 4);
}
