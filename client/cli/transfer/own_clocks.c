#include "client/cli/transfer/own_clocks.h"

void own_clocks_note(json_t *clocks, uint64_t line, struct text record)
{
    json_t *clock =
        json_pack("{sIss%}", "line", (json_int_t)line, "record", record.bytes, record.length);
    json_object_set_new_nocheck(clocks, field_phrase(record, "name").text, allocated(clock));
}

static json_int_t number_of(const json_t *clock, const char *key)
{
    return json_integer_value(json_object_get(clock, key));
}

/* Each clock that has live timers gets `timers`: how many of them are replaced. */
static enum status count_timers(struct link *link, json_t *clocks, const json_t *replaced)
{
    FOR_EACH_LISTED (timer, link, "timer.list", "timers", "{}") {
        json_t *clock = json_object_get(clocks, field_phrase(timer, "clock").text);
        if (!clock)
            continue;
        const bool is_replaced = json_object_get(replaced, field_phrase(timer, "name").text);
        json_object_set_new(clock, "timers",
                            allocated(json_integer(number_of(clock, "timers") + is_replaced)));
    }
    return link->listed;
}

/* The daemon's own count also shows a timer that was set while they were listed. */
static enum status check_clock(struct pass *pass, const char *name, const json_t *clock)
{
    struct text live;
    TRY(link_call(pass->link, "clock.get", OBJECT(STRING("name", name)), &live));
    if (field_integer(live, "timers") > number_of(clock, "timers"))
        problems_note(
            &pass->problems, (uint64_t)number_of(clock, "line"), STATUS_EXISTS,
            phrase_of("clock \"%s\" exists, and other timers use it; delete it first", name).text);
    return STATUS_DONE;
}

enum status own_clocks_clear(struct pass *pass, json_t *clocks, const json_t *replaced)
{
    const char *name;
    json_t *clock;
    TRY(count_timers(pass->link, clocks, replaced));
    json_object_foreach (clocks, name, clock)
        if (json_object_get(clock, "timers"))
            TRY(check_clock(pass, name, clock));
    TRY(pass->problems.status);
    json_object_foreach (clocks, name, clock)
        if (json_object_get(clock, "timers"))
            TRY(link_call(pass->link, "clock.delete", OBJECT(STRING("name", name)), NULL));
    return STATUS_DONE;
}
