/* The way from a standby's socket to the active host, and the rules that only a fleet has. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "tests/fleet/hosts.h"

TEST(info_describes_the_fleet)
{
    const struct daemon *active = host_start(NULL);
    struct client *client = client_connect(host_start(NULL));
    WAIT_UNTIL(integer_at(call(client, "daemon.info", "{}"), "fleet.hosts") == 2);
    char name[80] = "";
    gethostname(name, sizeof name - 1);
    expect_json(call(client, "daemon.info", "{}"),
                "{'fleet':{'name':'%s','epoch':1,'active':{'host':'%s','pid':%d}}}", fleet_name(),
                name, active->process->pid);
    const json_t *members =
        json_object_get(json_object_get(call(client, "daemon.info", "{}"), "fleet"), "members");
    ck_assert_uint_eq(json_array_size(members), 2);
    for (size_t i = 0; i < 2; i++) {
        json_t *member = json_array_get(members, i);
        const long long pid = integer_at(member, "pid");
        expect_json(member,
                    "{'host':'%s','version':'" TIMERD_VERSION "','address':'%s','active':%s,"
                    "'ready':true,'problem':'<absent>'}",
                    name, sql("SELECT address FROM members WHERE pid = %lld", pid),
                    pid == active->process->pid ? "true" : "false");
    }
}

TEST(what_needs_one_machine_or_one_user_is_refused)
{
    struct daemon *host = host_new(NULL);
    host->env = ARGS("TZ=Asia/Tokyo", "TIMERD_LOCALTIME=/usr/share/zoneinfo/Asia/Tokyo");
    daemon_launch(host);
    struct client *client = client_connect(host);
    expect_json(call(client, "schedule.preview", "{'cron':'@daily','from':86399,'count':1}"),
                "{'times':[86400]}");
    expect_refusal(client, "denied", "shared", "job.take", "{'queue':'run'}");
    expect_refusal(client, "denied", "shared", "job.take", "{'queue':'run-failures'}");
    call(client, "job.take", "{'queue':'run','shared':true}");
    expect_json(try_call(client, "timer.set", "{'name':'a','boot':1}"),
                "{'error':{'data':{'param':'boot'}}}");
    expect_json(try_call(client, "timer.set", "{'name':'a','after':1,'wake':true}"),
                "{'error':{'data':{'param':'wake'}}}");
    expect_refusal(client_connect(host), "denied", NULL, "namespace.use", "{'uid':0}");
}

TEST(a_fixed_jitter_goes_by_the_fleet_and_not_by_the_machine)
{
    double dues[2];
    for (size_t i = 0; i < COUNT_OF(dues); i++) {
        struct daemon *host = host_new(NULL);
        host->flags = ARGS(test_format("%s-%zu", fleet_name(), i), "--socket", host->socket);
        daemon_launch(host);
        struct client *client = client_connect(host);
        call(client, "timer.set",
             "{'name':'a','cron':'0 0 29 2 *','jitter':'9d','fixed_jitter':true}");
        dues[i] = number_at(call(client, "timer.get", "{'name':'a'}"), "due");
    }
    ck_assert_double_ne(dues[0], dues[1]);
}

TEST(all_who_can_open_the_socket_are_equals)
{
    const struct daemon *host = host_start(NULL);
    call(client_connect_as(host, (struct identity){.uid = 60001, .gid = 60001}), "timer.set",
         "{'name':'a','after':60}");
    call(client_connect(host), "timer.get", "{'name':'a'}");
}

TEST(a_host_whose_clock_is_wrong_goes_by_the_database)
{
    const int64_t skew = 3600;
    const char *path = test_format("%s/skew", test_folder());
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(&skew, sizeof skew, 1, file) == 1 && fclose(file) == 0);
    struct daemon *host = host_new(NULL);
    host->env = ARGS("LD_PRELOAD=" SKEWED_CLOCK_PATH, test_format("TIMERD_TEST_SKEW=%s", path),
                     "ASAN_OPTIONS=verify_asan_link_order=0");
    const struct process *date =
        process_run(ARGS("date", "+%s"), &(struct process_options){.env = host->env});
    ck_assert_int_gt(atoll(date->out), time(NULL) + 3000);
    daemon_launch(host);

    struct client *client = client_connect(host);
    call(client, "subscribe", "{}");
    call(client, "timer.set", "{'name':'later','at':%lld}", (long long)time(NULL) + 1800);
    const double soon = number_at(call(client, "daemon.info", "{}"), "now") + 0.05;
    call(client, "timer.set", "{'name':'soon','at':%f}", soon);
    expect_event(client, "timer.fired", "{'name':'soon'}");
    ck_assert_str_eq(sql("SELECT clock_timestamp() >= to_timestamp(%f)", soon), "t");
}

TEST_EACH(a_lost_link_leaves_the_lease_standing_and_a_lost_worker_does_not, 2)
{
    const bool loses_link = _i == 0;
    struct client *client = client_connect(host_start(NULL));
    struct daemon *standby = host_start(NULL);
    struct client *worker = client_connect(standby);
    call(worker, "job.take", "{'queue':'q'}");
    call(client, "timer.set", "{'name':'a','after':0,'queue':'q','lease':'1h'}");
    expect_event(worker, "job.assigned", "{}");
    if (loses_link)
        daemon_kill(standby);
    else
        client_close(worker);
    WAIT_UNTIL(integer_at(call(client, "queue.list", "{}"), "queues.0.workers") == 0);
    if (loses_link)
        expect_json(call(client, "timer.get", "{'name':'a'}"),
                    "{'job':{'state':'assigned'},'last_run':'<absent>'}");
    else
        WAIT_UNTIL(json_matches(call(client, "timer.get", "{'name':'a'}"),
                                json_parse(TEXT("{\"last_run\":{\"failure\":\"worker_lost\"}}"))));
}

static struct client *knock(void)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
        .sin_port = htons((uint16_t)atoi(sql("SELECT split_part(address, ':', 2) FROM active"))),
    };
    struct client *client = test_keep(calloc(1, sizeof *client));
    client->fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(connect(client->fd, (const struct sockaddr *)&address, sizeof address), 0);
    return client;
}

static void expect_closed(const struct client *client)
{
    char bytes[256];
    ssize_t count;
    while ((count = read(client->fd, bytes, sizeof bytes)) > 0)
        ck_assert_ptr_null(memchr(bytes, '{', (size_t)count));
}

TEST(nothing_is_parsed_before_the_handshake)
{
    const struct daemon *active = host_start(NULL);
    struct client *stranger = knock();
    send_request(stranger, "timer.set", "{'name':'a','after':60}");
    expect_closed(stranger);
    expect_json(call(client_connect(active), "timer.list", "{}"), "{'timers':[]}");
}

TEST(unfinished_handshakes_are_limited_and_keep_no_standby_out)
{
    const struct daemon *active = host_start(NULL);
    const struct daemon *standby = host_start(NULL);
    const struct client *last = NULL;
    for (int i = 0; i < 300; i++)
        last = knock();
    ck_assert_int_eq(active_pid(standby), active->process->pid);
    const struct process *open = process_run(
        ARGS("sh", "-c", test_format("ls /proc/%d/fd | wc -l", active->process->pid)), NULL);
    ck_assert_int_lt(atoi(open->out), 300);
    expect_closed(last);
}
