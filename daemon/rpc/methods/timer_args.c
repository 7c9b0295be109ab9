#include "daemon/rpc/methods/timer_args.h"

#include "daemon/rpc/service.h"
#include "daemon/rpc/wire/payload.h"

/* Refuses two of these params together. One that is a whole schedule is not the one to blame. */
static bool check_at_most_one(const struct arguments *arguments, uint64_t params,
                              struct fault *fault)
{
    const uint64_t given = arguments->given & params;
    const uint64_t whole = given & timer_params_with(TRAIT_STARTS | TRAIT_REPEATS);
    if (!(given & (given - 1)))
        return true;
    const int first = __builtin_ctzll(whole ? whole : given);
    return arguments_exclude(arguments, first, __builtin_ctzll(given & ~(UINT64_C(1) << first)),
                             fault);
}

/* What the core cannot judge, because it does not ask which params were given. */
static bool check_use(const struct arguments *arguments, const struct timer_spec *spec,
                      struct fault *fault)
{
    for (uint64_t left = spec->queue.bytes ? 0 : spec->given; left; left &= left - 1) {
        const struct param *param = &timer_params[__builtin_ctzll(left)];
        if (param->needs_queue)
            return REFUSE_PARAM(fault, param->name.bytes, "%s is for jobs, and needs a queue",
                                param->name.bytes);
    }
    if (argument_given(arguments, TIMER_PARAM_TZ) && !spec_needs_realtime(spec) &&
        !spec->expression.bytes && !spec->exclude.bytes && spec->terms.until == NEVER &&
        !argument_given(arguments, TIMER_PARAM_UNTIL) &&
        !text_equal(argument_text(arguments, TIMER_PARAM_TZ), TEXT("local")))
        return REFUSE_PARAM(fault, "tz",
                            "tz applies only to a calendar, at, start, until and exclude");
    return true;
}

/* Copies one param's decoded value into the spec. */
static void put_member(struct timer_spec *spec, int index, const union argument *value)
{
    switch (index) {
#define NUMBER_ROW(id, key, member, ...)                                                           \
    case TIMER_PARAM_##id:                                                                         \
        spec->member = (__typeof__(spec->member))value->number;                                    \
        break;
#define TEXT_ROW(id, key, member, ...)                                                             \
    case TIMER_PARAM_##id:                                                                         \
        spec->member = value->text;                                                                \
        break;
#define OWN_ROW(...)
#include "proto/timer_params.def"
    case TIMER_PARAM_AFTER:
    case TIMER_PARAM_BOOT:
    case TIMER_PARAM_AT:
        spec->start = index == TIMER_PARAM_AFTER ? START_AFTER
                      : index == TIMER_PARAM_AT  ? START_AT
                                                 : START_BOOT;
        spec->first = value->number;
        break;
    case TIMER_PARAM_CRON:
    case TIMER_PARAM_CALENDAR:
    case TIMER_PARAM_RRULE:
        spec->start = index == TIMER_PARAM_CRON       ? START_CRON
                      : index == TIMER_PARAM_CALENDAR ? START_CALENDAR
                                                      : START_RRULE;
        spec->expression = value->text;
        break;
    default:
        break;
    }
}

/* Instants are put again once their zone is known. */
static bool read_instants(struct call *call, const struct arguments *arguments,
                          struct timer_spec *spec)
{
    for (uint64_t left = spec->given; left; left &= left - 1) {
        const int index = __builtin_ctzll(left);
        union argument time;
        if (timer_params[index].type != PARAM_INSTANT)
            continue;
        if (!call_instant(call, arguments, index, spec->zone, &time.number))
            return false;
        put_member(spec, index, &time);
    }
    return true;
}

static bool read_dates(struct call *call, const struct arguments *arguments,
                       struct timer_spec *spec, nanos now)
{
    if (spec->exclude.length == 0)
        spec->exclude = (struct text){0};
    const bool has_dates = spec->expression.bytes || spec->exclude.bytes;
    spec_put_dates(spec, NULL);
    if (argument_given(arguments, TIMER_PARAM_TZ) || (has_dates && !spec->zone)) {
        spec->zone = call_zone(call, arguments, TIMER_PARAM_TZ);
        if (!spec->zone)
            return false;
    }
    if (!read_instants(call, arguments, spec))
        return false;
    if (!has_dates)
        return true;

    struct dates_source source = spec_dates_source(spec, call->service->options.zones);
    source.now = now;
    call->owned = dates_parse(&source, &call->fault);
    call->space->core->has_toiled |= !call->owned || !dates_are_plain(call->owned);
    if (!call->owned)
        return false;
    spec_put_dates(spec, call->owned);
    spec->first = source.anchor;
    if (source.zone == spec->zone)
        return true;
    spec->zone = source.zone;
    return read_instants(call, arguments, spec);
}

void timer_args_keep_anchor(const struct timer *timer, struct timer_spec *spec)
{
    if (timer && timer->start == START_RRULE)
        spec->first = timer_first(timer);
}

bool timer_args_read(struct call *call, const struct arguments *arguments, struct timer_spec *spec,
                     nanos now)
{
    spec->given = arguments->given & ALL_TIMER_PARAMS;
    for (uint64_t left = spec->given; left; left &= left - 1)
        put_member(spec, __builtin_ctzll(left), &arguments->values[__builtin_ctzll(left)]);
    return check_at_most_one(arguments, START_PARAMS, &call->fault) &&
           check_at_most_one(arguments, timer_params_with(TRAIT_REPEATS) & ~PARAM_BIT(BOOT),
                             &call->fault) &&
           check_use(arguments, spec, &call->fault) && read_dates(call, arguments, spec, now);
}

void timer_args_match_payload(const struct timer *timer, struct timer_spec *spec)
{
    const struct text payload = timer_payload(timer);
    if (payload.bytes && spec->payload.bytes && !text_equal(payload, spec->payload) &&
        payload_equal(&timer_space(timer)->core->seed, payload, spec->payload))
        spec->payload = payload;
}
