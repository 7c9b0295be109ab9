#include <inttypes.h>

#include "daemon/core/requests/control.h"
#include "tests/model/moves.h"

static enum answer set_paused(struct timer *timer, bool paused, bool drops_all)
{
    bool changed;
    struct fault fault;
    if (!control_set_paused(timer, paused, &(struct resuming){.drops_all = drops_all}, &changed,
                            &fault))
        return answer_of(false, &fault);
    return changed ? OK : NO_CHANGE;
}

void move_control(void)
{
    static const char *const methods[] = {"cancel",  "pause",   "resume", "resume", "resume",
                                          "restart", "trigger", "shift",  "shift"};
    const int name = pick(NAMES);
    const char *method = methods[pick(COUNT_OF(methods))];
    const nanos by = pick_time(40) - 200 * SECOND;
    struct fault fault;
    struct timer *timer = timer_find(driver.space, text_of(timer_names[name]), 0, &fault);
    note_step("%s %s (%" PRId64 ")", method, timer_names[name], by);
    if (!timer || strcmp(method, "cancel") == 0) {
        if (timer)
            control_cancel(timer);
        compare(answer_of(timer, &fault), naive_cancel(&naive, name));
    } else if (strcmp(method, "restart") == 0) {
        compare(answer_of(control_restart(timer, &fault), &fault),
                naive_restart_timer(&naive, name));
    } else if (strcmp(method, "trigger") == 0) {
        compare(answer_of(control_trigger(timer, &fault), &fault), naive_trigger(&naive, name));
    } else if (strcmp(method, "shift") == 0) {
        compare(answer_of(control_shift(timer, by, &fault), &fault), naive_shift(&naive, name, by));
    } else {
        const bool paused = strcmp(method, "pause") == 0;
        const bool drops_all = by < -100 * SECOND;
        compare(set_paused(timer, paused, drops_all), naive_pause(&naive, name, paused, drops_all));
    }
}

static int64_t pick_scale(void)
{
    static const int64_t scales[] = {SCALE_ONE, SCALE_ONE,     SCALE_ONE / 2,
                                     SCALE_MIN, 3 * SCALE_ONE, SCALE_ONE / 3};
    return scales[pick(COUNT_OF(scales))];
}

void move_create_clock(void)
{
    const int number = FIRST_OWN_CLOCK - 1 + pick(CLOCKS - FIRST_OWN_CLOCK + 1);
    /* The core frees such a name at once, and the model has room for only one clock of a name. */
    if (naive.clocks[number].deleted && naive.clocks[number].lifetime != DURABLE)
        return;
    struct naive_clock clock = {.manual = number % 2 == 1 ? !one_in(5) : one_in(5)};
    clock.paused = one_in(8);
    clock.scale = pick_scale();
    clock.lifetime = one_in(2) ? DURABLE : pick(3);
    clock.owner = pick(CONNECTIONS);
    const struct clock_spec spec = {text_of(clock_names[number]), clock.manual, clock.paused,
                                    clock.scale, (enum lifetime)clock.lifetime};
    struct fault fault;
    note_step("create %s, manual %d", clock_names[number], clock.manual);
    compare(answer_of(clock_create(driver.owners[clock.owner], &spec, &fault), &fault),
            naive_create_clock(&naive, number, clock));
}

struct clock *find_own_clock(int number, enum answer *answer)
{
    struct fault fault;
    struct clock *clock = clock_find(driver.space, text_of(clock_names[number]), "name", &fault);
    *answer = answer_of(clock && clock_check_own(clock, &fault), &fault);
    return *answer == OK ? clock : NULL;
}

void move_pace_clock(void)
{
    const int number = pick(CLOCKS);
    enum answer answer;
    struct fault fault;
    struct clock *clock = find_own_clock(number, &answer);
    struct naive_clock *model = &naive.clocks[number];
    if (clock && one_in(3)) {
        model->scale = pick_scale();
        answer = answer_of(clock_set_scale(clock, model->scale, &fault), &fault);
    } else if (clock) {
        model->paused = one_in(3);
        answer = answer_of(clock_set_paused(clock, model->paused, &fault), &fault);
    }
    note_step("pace %s: scale %" PRId64 ", paused %d", clock_names[number], model->scale,
              model->paused);
    compare(answer, naive_check_clock(&naive, number));
}
