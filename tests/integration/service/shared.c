/* timerd --shared. */
#include <sys/stat.h>

#include "tests/integration/daemon/scene.h"

TEST(all_users_have_one_namespace)
{
    const struct daemon *daemon = daemon_start(ARGS("--shared"));
    struct client *alice = client_connect_as(daemon, ALICE);
    call(alice, "timer.set", "{'name':'t','after':99}");
    expect_timer(client_connect_as(daemon, BOB), "t", "{}");
    expect_refusal(client_connect(daemon), "denied", NULL, "namespace.use", "{'uid':1}");
}

TEST(the_socket_is_its_groups_and_a_runner_must_agree)
{
    struct client *client = client_connect(daemon_start(ARGS("--shared")));
    struct stat socket;
    ck_assert_int_eq(stat(client->daemon->socket, &socket), 0);
    ck_assert_uint_eq(socket.st_mode & 0777, 0660);
    expect_json(call(client, "daemon.info", "{}"), "{'shared':true,'fleet':'<absent>'}");
    expect_refusal(client, "denied", "shared", "job.take", "{'queue':'run'}");
    expect_refusal(client, "denied", "shared", "job.take", "{'queue':'run-failures'}");
    call(client, "job.take", "{'queue':'run','shared':true}");
    call(client, "job.take", "{'queue':'own'}");
    call(client, "timer.set", "{'name':'t','boot':1}");
}
