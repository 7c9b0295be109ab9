#include <fnmatch.h>
#include <inttypes.h>

#include "daemon/core/requests/sweep.h"
#include "daemon/core/requests/tick.h"
#include "tests/model/moves.h"

enum {
    TICKS = 2,
    ENDLESS = 1000000
};

static struct sweep sweeps[SWEEPS];

static struct pending_tick {
    bool is_pending;
    int clock;
    int64_t order, frame, fired;
    struct tick tick;
} ticks[TICKS];

static void begin_on_pattern(int slot)
{
    static const char *const patterns[] = {"*", "a/*", "b/*1", "*1", "a*"};
    const char *pattern = patterns[pick(COUNT_OF(patterns))];
    unsigned names = 0;
    for (int name = 0; name < NAMES; name++)
        names |= (unsigned)(fnmatch(pattern, timer_names[name], 0) == 0) << name;
    const enum naive_action action = one_in(8) ? CANCEL : one_in(3) ? PAUSE : RESUME;
    note_step("sweep %d: action %d on %s", slot, action, pattern);
    sweep_begin_pattern(&sweeps[slot], driver.space, (enum sweep_action)action, text_of(pattern));
    naive_begin_sweep(&naive, slot, action, names);
    compare(OK, OK);
}

static void begin_on_group(int slot)
{
    const int group = pick(GROUPS);
    const int method = pick(8);
    const struct text name = text_of(group_names[group]);
    struct fault fault;
    bool began = true;
    note_step("sweep %d: method %d on group %s", slot, method, group_names[group]);
    if (method < 3) {
        const int owner = pick(CONNECTIONS);
        const int lifetime = pick(3);
        began = sweep_begin_group_pause(&sweeps[slot], driver.owners[owner], name,
                                        (enum lifetime)lifetime, &fault);
        naive_pause_group(&naive, group, lifetime, owner);
    } else if (method == 3) {
        sweep_begin_group_delete(&sweeps[slot], driver.space, name);
        naive.groups[group].paused = false;
    } else {
        began = sweep_begin_group_resume(&sweeps[slot], driver.space, name, &fault);
        naive.groups[group].paused = false;
    }
    naive_begin_sweep(&naive, slot, method == 3 ? CANCEL : FOLLOW_GROUP,
                      ((1U << NAMES_PER_GROUP) - 1) << (group * NAMES_PER_GROUP));
    compare(answer_of(began, &fault), OK);
}

static void begin_on_clock(int slot)
{
    const int number = pick(CLOCKS);
    const enum answer expected = naive_check_clock(&naive, number);
    enum answer answer;
    struct fault fault;
    struct clock *clock = find_own_clock(number, &answer);
    note_step("sweep %d: delete %s", slot, clock_names[number]);
    if (clock) {
        answer = answer_of(sweep_begin_clock_delete(&sweeps[slot], clock, &fault), &fault);
        naive_begin_deleting_clock(&naive, slot, number);
    }
    compare(answer, expected);
}

void move_begin_sweep(void)
{
    const int slot = pick(SWEEPS);
    if (naive.sweeps[slot].is_active)
        return;
    if (one_in(6))
        begin_on_clock(slot);
    else if (one_in(2))
        begin_on_group(slot);
    else
        begin_on_pattern(slot);
}

static bool step_sweep(int slot)
{
    if (!naive.sweeps[slot].is_active)
        return false;
    note_step("step sweep %d", slot);
    const bool goes_on = sweep_step(&sweeps[slot]);
    follow(naive_sweep, slot, NAMES);
    if (!goes_on && !naive_end_sweep(&naive, slot))
        disagree("a sweep left out a timer");
    if ((int64_t)sweeps[slot].count != naive.sweeps[slot].count)
        disagree("a sweep's count is wrong");
    return true;
}

void move_begin_tick(void)
{
    static int64_t begun;
    struct pending_tick *pending = &ticks[pick(TICKS)];
    const int number = FIRST_OWN_CLOCK + pick(CLOCKS - FIRST_OWN_CLOCK);
    enum answer answer;
    struct clock *clock = find_own_clock(number, &answer);
    if (!clock || pending->is_pending)
        return;
    const struct fine_nanos third = {33333333333, 333333333};
    const struct fine_nanos delta = one_in(4) ? third : (struct fine_nanos){pick_time(20), 0};
    const int64_t frame = one_in(4) ? nanos_max(0, naive.clocks[number].frame + pick(4) - 1) : NONE;
    struct fault fault;
    note_step("tick %s by %" PRId64 ", frame %" PRId64, clock_names[number], delta.whole, frame);
    *pending = (struct pending_tick){.clock = number, .order = begun++, .frame = frame};
    pending->is_pending = tick_begin(&pending->tick, clock, delta, frame, &fault);
    compare(answer_of(pending->is_pending, &fault), naive.clocks[number].manual ? OK : INVALID);
}

static bool has_its_turn(const struct pending_tick *pending)
{
    for (const struct pending_tick *other = ticks; other < ticks + TICKS; other++)
        if (other->is_pending && other->tick.clock == pending->tick.clock &&
            other->order < pending->order)
            return false;
    return true;
}

static bool fire_in_tick(struct naive *model, int clock, int choice)
{
    (void)choice;
    return model->clocks[clock].ticking && naive_fire(model, clock);
}

static void check_tick_end(const struct pending_tick *pending)
{
    struct naive_clock *clock = &naive.clocks[pending->clock];
    const struct tick *tick = &pending->tick;
    if (fire_in_tick(&naive, pending->clock, 0))
        disagree("a tick ended with a timer still due");
    if (tick->now != clock->now || tick->frame != clock->frame ||
        (int64_t)tick->fired != pending->fired)
        disagree("a tick's result is wrong");
    clock->ticking = false;
}

static bool step_tick(int slot)
{
    struct pending_tick *pending = &ticks[slot];
    struct tick *tick = &pending->tick;
    if (!pending->is_pending)
        return false;
    const bool is_orphan = tick->clock->doomed;
    const bool starts = tick->phase == TICK_QUEUED && has_its_turn(pending);
    const bool runs = tick->phase == TICK_FIRING;
    const uint64_t serial = driver.space->serial;
    note_step("step tick %d", slot);
    pending->is_pending = tick_step(tick);
    pending->fired += (int64_t)(driver.space->serial - serial);
    if (starts && !is_orphan)
        compare(tick->duplicate ? NO_CHANGE : OK,
                naive_begin_tick(&naive, pending->clock, tick->delta.whole, tick->delta.billionths,
                                 pending->frame));
    else
        follow(fire_in_tick, pending->clock, runs && !is_orphan);
    if (!pending->is_pending && !is_orphan)
        check_tick_end(pending);
    return true;
}

static bool step_slice(int which)
{
    return which < SWEEPS ? step_sweep(which) : step_tick(which - SWEEPS);
}

void move_slice(void)
{
    const int which = pick(SWEEPS + TICKS);
    for (int steps = 1 + pick(one_in(2) ? 3 : 30); steps > 0 && step_slice(which);)
        steps--;
}

static void set_paused(struct clock *clock, int number, bool paused)
{
    struct fault fault;
    note_step("set %s paused %d", clock_names[number], paused);
    naive.clocks[number].paused = paused;
    compare(answer_of(clock_set_paused(clock, paused, &fault), &fault), OK);
}

/* Too rare to leave to chance. */
void move_cut_tick_short(void)
{
    move_begin_tick();
    const int slot = ticks[0].is_pending ? 0 : 1;
    for (int steps = 2 + pick(2); steps > 0; steps--)
        step_tick(slot);
    struct clock *clock = ticks[slot].tick.clock;
    if (!ticks[slot].is_pending || clock->doomed)
        return;
    set_paused(clock, ticks[slot].clock, true);
    step_tick(slot);
    set_paused(clock, ticks[slot].clock, false);
}

void finish_slices(void)
{
    for (int round = 0, busy = 1; busy > 0; round++) {
        busy = 0;
        for (int which = 0; which < SWEEPS + TICKS; which++)
            busy += step_slice(which);
        if (round == ENDLESS)
            disagree("a sweep or a tick never ends");
    }
}
