/* Groups, patterns, and what goes with a connection. */
#include "daemon/core/requests/sweep.h"
#include "tests/unit/core/driver/script.h"

TEST(a_group_pause_stops_the_time_of_its_timers)
{
    DO("set g/a after=100ms");
    DO("set gg/a after=1");
    DO("pass 40ms");
    EXPECT("group.pause g", "g/a paused; count 1");
    EXPECT("group.pause g", "count 0");
    EXPECT("pass 460ms", "");
    EXPECT("group.resume g", "g/a resumed; count 1");
    EXPECT("pass 1", "g/a #1 due 0.56 last; gg/a #1 due 1 last");
}

TEST(the_two_pause_flags_are_separate)
{
    DO("set g/a after=1");
    DO("pause g/a");
    EXPECT("group.pause g", "count 0");
    EXPECT("group.resume g", "count 0");
    EXPECT("get g/a state", "paused");
    DO("group.pause g");
    EXPECT("resume g/*", "count 1");
    EXPECT("get g/a state", "paused");
    EXPECT("group.resume g", "g/a resumed; count 1");
}

TEST(a_timer_set_into_a_paused_group_waits)
{
    DO("group.pause g");
    DO("set g/a/b after=1");
    DO("set g after=1");
    EXPECT("pass 10", "g #1 due 1 last");
    DO("group.resume g");
    EXPECT("pass 1", "g/a/b #1 due 11 last");
}

TEST(a_group_exists_while_it_has_timers_or_is_paused)
{
    DO("set g/a after=1");
    EXPECT("group.get g", "1 timers");
    DO("pass 1");
    ck_assert_uint_eq(driver.space->groups.count, 0);
    DO("group.pause g");
    EXPECT("group.get g", "0 timers, paused");
    DO("set g/a after=1");
    EXPECT("group.delete g", "g/a cancelled; count 1");
    EXPECT("group.get g", "");
    EXPECT("group.resume g", "count 0");
}

TEST(a_pattern_covers_only_its_matches)
{
    DO("set g/ab after=1");
    DO("set g/b after=1");
    DO("set h/ab after=1");
    EXPECT("pause g/a*", "g/ab paused; count 1");
    EXPECT("pause */ab", "h/ab paused; count 1");
    EXPECT("cancel none/*", "count 0");
    EXPECT("cancel *h*", "h/ab cancelled; count 1");
}

TEST_EACH(a_sweep_covers_the_timers_that_existed_when_it_began, 2)
{
    for (int i = 0; i < 100; i++)
        DO(test_format("set g/old%d after=1h lifetime=memory", i));
    struct sweep sweep;
    sweep_begin_pattern(&sweep, driver.space, SWEEP_CANCEL, _i ? TEXT("*") : TEXT("g/*"));
    int added = 0;
    while (sweep_step(&sweep)) {
        step_clear_events(driver.space);
        if (added < 200)
            DO(test_format("set g/new%d after=1h lifetime=memory", added++));
    }
    ck_assert_uint_eq(sweep.count, 100);
    EXPECT("cancel g/old*", "count 0");
    EXPECT("group.get g", test_format("%d timers", added));
}

TEST(closing_a_connection_undoes_only_what_was_its_own)
{
    DO("set mine after=10 lifetime=connection as=1");
    DO("set stays after=10 as=1");
    DO("set theirs after=10 lifetime=connection as=2");
    DO("clock.create game lifetime=connection as=1");
    DO("set on-game after=10 clock=game as=2");
    DO("set g/a after=10");
    DO("group.pause g lifetime=connection as=1");
    EXPECT("get on-game lifetime", "connection");
    EXPECT("close 1", "mine cancelled; on-game cancelled; g/a resumed");
    EXPECT("clock.get game", "not_found name");
    EXPECT("pass 10", "stays #1 due 10 last; theirs #1 due 10 last; g/a #1 due 10 last");
}

TEST(a_replaced_timer_belongs_to_its_new_connection)
{
    DO("set a after=10 lifetime=connection as=1");
    DO("set a after=10 lifetime=connection as=2");
    EXPECT("close 1", "");
    EXPECT("close 2", "a cancelled");
}

TEST(a_closed_connections_timer_neither_fires_nor_is_kept)
{
    DO("set a after=1 lifetime=connection as=1");
    DO("set b after=1 lifetime=connection as=1");
    DO("close 1 busy");
    EXPECT("set b after=5 if=keep busy", "b replaced");
    EXPECT("stall 5", "a cancelled; b #1 due 5 last");
}

TEST_EACH(a_pause_by_two_connections_lasts_until_both_have_closed, 2)
{
    DO("set g/a after=1");
    DO("group.pause g lifetime=connection as=1");
    DO("group.pause g lifetime=connection as=2");
    DO("group.pause g lifetime=connection as=1");
    EXPECT(_i ? "close 1" : "close 2", "");
    EXPECT(_i ? "close 2" : "close 1", "g/a resumed");
}

TEST(the_longer_lived_pause_wins)
{
    DO("group.pause g lifetime=connection as=1");
    DO("group.pause g lifetime=memory");
    DO("group.pause g lifetime=connection as=1");
    DO("close 1");
    EXPECT("group.get g", "0 timers, paused");
    DO("down 1");
    EXPECT("group.get g", "");
}
