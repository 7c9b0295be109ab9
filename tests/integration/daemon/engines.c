/* A game's use of the daemon, as cocos2d-x's CCScheduler and Unreal's FTimerManager have it. */
#include "tests/integration/daemon/scene.h"

TEST(a_cocos_scheduler)
{
    struct client *game = scene();

    /* A target's selectors: one with a delay and repeat = 1, two for every frame, by priority. */
    set(game, "hero/blink", "'after':2,'every':1,'times':2");
    set(game, "hero/draw", "'every':0,'priority':1");
    set(game, "hero/move", "'every':0,'priority':-1");
    tick(game, 2);
    expect_fired(game, "{'name':'hero/move'}");
    expect_fired(game, "{'name':'hero/blink','last':false}");
    expect_fired(game, "{'name':'hero/draw'}");

    /* Unscheduling from the callback, and of what is unknown. */
    expect_count(1, game, "timer.cancel", "{'name':'hero/draw'}");
    expect_count(1, game, "timer.cancel", "{'name':'hero/move'}");
    expect_count(0, game, "timer.cancel", "{'name':'hero/unknown'}");

    /* Scheduling again, a paused target, and bPaused. */
    expect_json(set(game, "hero/blink", "'every':4,'times':9,'if_exists':'update'"),
                "{'remaining':4}");
    call(game, "group.pause", "{'group':'hero'}");
    set(game, "foe/think", "'every':1,'paused':true");
    ck_assert_int_eq(tick(game, 10), 0);
    call(game, "group.resume", "{'group':'hero'}");

    /* The time scale. The target is freed with its last selector. */
    call(game, "clock.scale", "{'name':'m','scale':4}");
    tick(game, 1);
    expect_fired(game, "{'name':'hero/blink','due':16,'last':true}");
    expect_json(call(game, "group.list", "{}"), "{'groups':[{'name':'foe'}]}");
}

TEST(an_unreal_timer_manager)
{
    struct client *game = scene();

    /* Each world has its own time. */
    call(game, "clock.create", "{'name':'menu','manual':true}");
    call(game, "timer.set", "{'name':'fade','after':1,'clock':'menu'}");

    /* Every missed period, or at most once a frame; and one Tick for each frame. */
    set(game, "each", "'every':1,'missed':'all'");
    set(game, "once", "'every':1,'missed':'coalesce'");
    const char *frame = "{'name':'m','delta':3,'frame':100}";
    expect_json(call(game, "clock.tick", "%s", frame), "{'fired':4}");
    expect_json(call(game, "clock.tick", "%s", frame), "{'fired':0,'duplicate':true}");
    expect_timer(game, "fade", "{'remaining':1}");

    /* SetTimer on a live handle makes the old handle stale. */
    const long long stale = integer_at(get(game, "each"), "id");
    const long long handle = integer_at(set(game, "each", "'after':8"), "id");
    expect_count(0, game, "timer.cancel", "{'name':'each','id':%lld}", stale);

    /* SetTimerForNextTick. */
    call(game, "timer.cancel", "{'name':'once'}");
    set(game, "next", "'after':0");
    expect_timer(game, "next", "{'seq':0}");
    ck_assert_int_eq(tick(game, 2), 1);

    /* Pause, remaining, elapsed, clear and exists. */
    call(game, "timer.pause", "{'name':'each','id':%lld}", handle);
    expect_timer(game, "each", "{'state':'paused','remaining':6,'elapsed':2}");
    call(game, "timer.cancel", "{'name':'each','id':%lld}", handle);
    expect_absent(game, "each");

    /* A dead delegate clears its timer. */
    struct client *actor = another(game);
    set(actor, "bound", "'every':1,'lifetime':'connection'");
    struct client *watcher = watcher_of(game);
    client_close(actor);
    expect_change(watcher, "bound", "cancelled");
    ck_assert_int_eq(tick(game, 5), 0);
}
