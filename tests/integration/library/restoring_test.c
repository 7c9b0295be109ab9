/* What libtimerd says to a daemon that is back, where a stand-in must choose the moment or the
 * answer. */
#include <poll.h>

#include "tests/integration/library/program.h"

struct scene {
    int listener;
    struct timerd *timerd;
    struct client *peer;
};

static struct scene open_scene(void)
{
    struct scene scene = {.listener = stand_in_listen()};
    scene.timerd = program_connect(POLLED, TIMERD_RECONNECT);
    scene.peer = stand_in_accept(scene.listener);
    timerd_use_async(scene.timerd, 1);
    return scene;
}

/* Runs the library until it makes `fd` readable. The program must hear of nothing meanwhile. */
static void run_until_readable(struct timerd *timerd, int fd)
{
    const struct timerd_event *event;
    WAIT_UNTIL(timerd_next(timerd, 0, &event) != 0 ||
               poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) == 1);
    ck_assert_msg(!event, "the program heard %s", event ? event->json : "");
}

static void accept_again(struct scene *scene)
{
    run_until_readable(scene->timerd, scene->listener);
    scene->peer = stand_in_accept(scene->listener);
}

static void hang_up(struct scene *scene)
{
    stand_in_hang_up(scene->peer);
    program_next(scene->timerd, TIMERD_EVENT_AWAY);
    accept_again(scene);
}

static long long await_request(struct scene *scene, const char *method, const char *params)
{
    run_until_readable(scene->timerd, scene->peer->fd);
    return expect_request(scene->peer, method, params);
}

static void grant(struct scene *scene, const char *method, const char *params, const char *result)
{
    timerd_send(scene->timerd, method, params);
    answer(scene->peer, await_request(scene, method, params), result);
    program_next(scene->timerd, TIMERD_EVENT_REPLY);
}

static void refuse(struct scene *scene, const char *method, int code)
{
    send_line(scene->peer, "{'id':%lld,'error':{'code':%d,'message':'no'}}",
              await_request(scene, method, "{}"), code);
}

TEST(it_resumes_from_the_last_firing_and_takes_queues_last)
{
    struct scene scene = open_scene();
    grant(&scene, "namespace.use", "{\"gid\":7}", "{}");
    grant(&scene, "job.take", "{\"queue\":\"q\",\"prefetch\":2}", "{'waiting':0}");
    grant(&scene, "job.take", "{\"queue\":\"q\",\"prefetch\":5,\"shared\":true}", "{'waiting':0}");
    grant(&scene, "subscribe", "{\"match\":[\"a\"],\"since\":9,\"runs\":true}",
          "{'subscription':1,'serial':4}");
    notify(scene.peer, "timer.fired", "{'name':'a','serial':6}");
    program_next(scene.timerd, TIMERD_EVENT_FIRED);

    hang_up(&scene);
    timerd_cancel(scene.timerd, "a", 0);
    answer(scene.peer, await_request(&scene, "namespace.use", "{'gid':7}"), "{}");
    answer(scene.peer,
           await_request(&scene, "subscribe",
                         "{'match':['a'],'runs':true,'resume':6,'since':'<absent>'}"),
           "{'subscription':1,'serial':6,'complete':true}");
    answer(scene.peer, await_request(&scene, "job.take", "{'prefetch':5,'shared':true}"), "{}");
    ck_assert(program_next(scene.timerd, TIMERD_EVENT_RECONNECTED)->complete);
    await_request(&scene, "timer.cancel", "{'name':'a'}");
}

TEST(a_loss_while_restoring_is_the_same_absence)
{
    struct scene scene = open_scene();
    grant(&scene, "subscribe", "{}", "{'subscription':1,'serial':4}");
    grant(&scene, "job.take", "{\"queue\":\"q\"}", "{'waiting':0}");
    hang_up(&scene);
    answer(scene.peer, await_request(&scene, "subscribe", "{'resume':4}"),
           "{'subscription':1,'serial':9,'complete':false}");
    await_request(&scene, "job.take", "{}");
    stand_in_hang_up(scene.peer);
    accept_again(&scene);
    answer(scene.peer, await_request(&scene, "subscribe", "{'resume':4}"),
           "{'subscription':1,'serial':9,'complete':true}");
    answer(scene.peer, await_request(&scene, "job.take", "{}"), "{}");
    ck_assert(!program_next(scene.timerd, TIMERD_EVENT_RECONNECTED)->complete);
}

TEST(a_refusal_that_may_pass_is_outlasted_and_another_is_the_end)
{
    struct scene scene = open_scene();
    grant(&scene, "namespace.use", "{\"gid\":7}", "{}");
    hang_up(&scene);
    refuse(&scene, "namespace.use", 5); /* store_unavailable */
    accept_again(&scene);
    refuse(&scene, "namespace.use", 4); /* denied */
    const struct timerd_event *event;
    ck_assert_int_eq(program_try_next(scene.timerd, &event), TIMERD_DISCONNECTED);
    expect_text(timerd_error_message(scene.timerd), "refuses namespace.use");
}

TEST(half_a_line_does_not_spoil_the_next_connection)
{
    struct scene scene = open_scene();
    send_bytes(scene.peer, TEXT("{\"method\":\"timer.fired\",\"params\":{\"na"));
    stand_in_hang_up(scene.peer);
    program_next(scene.timerd, TIMERD_EVENT_AWAY);
    program_next(scene.timerd, TIMERD_EVENT_RECONNECTED);
    notify(stand_in_accept(scene.listener), "timer.fired", "{'name':'a'}");
    ck_assert_str_eq(program_next(scene.timerd, TIMERD_EVENT_FIRED)->name, "a");
}

TEST(requests_behind_one_in_doubt_fail_with_it)
{
    struct scene scene = open_scene();
    /* The second fills the socket, so the third is never written. */
    timerd_send(scene.timerd, "daemon.info", NULL);
    timerd_send(scene.timerd, "timer.set", test_format("{\"payload\":\"%*s\"}", 4 << 20, ""));
    timerd_subscribe(scene.timerd, NULL, 0);
    stand_in_hang_up(scene.peer);
    for (int64_t request = 1; request <= 3; request++) {
        const struct timerd_event *reply = program_next(scene.timerd, TIMERD_EVENT_REPLY);
        ck_assert(reply->request == request && reply->status == TIMERD_AWAY);
    }
    program_next(scene.timerd, TIMERD_EVENT_AWAY);
    program_next(scene.timerd, TIMERD_EVENT_RECONNECTED);
    scene.peer = stand_in_accept(scene.listener);
    grant(&scene, "daemon.stats", "{}", "{}");
}
