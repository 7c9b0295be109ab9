/* What a client that was away is told. */
#include <unistd.h>

#include "tests/integration/daemon/scene.h"

TEST(firings_are_remembered_while_the_namespace_has_no_connection_or_timer)
{
    struct daemon *daemon = daemon_start_fake(NULL);
    struct client *client = client_connect(daemon);
    call(client, "timer.set", "{'name':'t','after':1,'lifetime':'memory'}");
    client_close(client);
    struct client *elsewhere = client_connect(daemon);
    call(elsewhere, "namespace.use", "{'gid':%u}", (unsigned)getegid());
    ck_assert_int_eq(advance_time(elsewhere, "1m"), 1);
    client = client_connect(daemon);
    expect_json(call(client, "subscribe", "{'resume':0}"), "{'complete':true}");
    expect_fired(client, "{'name':'t'}");
}

TEST(more_firings_than_are_remembered_while_the_daemon_was_down_are_a_gap)
{
    struct daemon *daemon = daemon_start_fake(NULL);
    struct client *client = client_connect(daemon);
    fill(client, "t", 2 * LIMIT_RECENT_FIRINGS + 1, "'after':'1h'");
    const long long serial = integer_at(call(client, "subscribe", "{}"), "serial");
    daemon->flags = ARGS("--fake-time", "2030-01-02T00:00Z");
    daemon_restart(daemon);
    client = client_connect(daemon);
    advance_time(client, "0s");
    expect_json(call(client, "subscribe", "{'resume':%lld}", serial), "{'complete':false}");
    ck_assert_uint_eq(pending_events(client), LIMIT_RECENT_FIRINGS);
}
