#include "client/cli/transfer/own_clocks.h"

struct survey {
    json_t *clocks; /* each gets `timers`: how many of its live ones are replaced */
    const json_t *replaced;
};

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

static void count_timer(struct text timer, void *context)
{
    const struct survey *survey = context;
    json_t *clock = json_object_get(survey->clocks, field_phrase(timer, "clock").text);
    if (!clock)
        return;
    const bool is_replaced = json_object_get(survey->replaced, field_phrase(timer, "name").text);
    json_object_set_new(clock, "timers",
                        allocated(json_integer(number_of(clock, "timers") + is_replaced)));
}

static enum status ask(struct link *link, const char *method, const char *name, struct text *result)
{
    struct buffer params = {0};
    put_string(&params, "name", name);
    const enum status status = link_call(link, method, object_text(&params), result);
    buffer_free(&params);
    return status;
}

/* The daemon's own count also shows a timer that was set while they were listed. */
static enum status check_clock(struct pass *pass, const char *name, const json_t *clock)
{
    struct text live;
    const enum status status = ask(pass->link, "clock.get", name, &live);
    if (status == STATUS_DONE && field_integer(live, "timers") > number_of(clock, "timers"))
        problems_note(
            &pass->problems, (uint64_t)number_of(clock, "line"), STATUS_EXISTS,
            phrase_of("clock \"%s\" exists, and other timers use it; delete it first", name).text);
    return status;
}

enum status own_clocks_clear(struct pass *pass, json_t *clocks, const json_t *replaced)
{
    enum status status = link_list(pass->link, "timer.list", &(struct buffer){0}, "timers",
                                   count_timer, &(struct survey){clocks, replaced});
    const char *name;
    json_t *clock;
    json_object_foreach (clocks, name, clock)
        if (status == STATUS_DONE && json_object_get(clock, "timers"))
            status = check_clock(pass, name, clock);
    status = status == STATUS_DONE ? pass->problems.status : status;
    json_object_foreach (clocks, name, clock)
        if (status == STATUS_DONE && json_object_get(clock, "timers"))
            status = ask(pass->link, "clock.delete", name, NULL);
    return status;
}
