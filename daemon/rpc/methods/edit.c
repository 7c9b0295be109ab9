/* timer.edit: lays what was given over the timer's own params, and leaves the rest to the core. */
#include "daemon/core/requests/edit.h"
#include "daemon/rpc/methods/timer_args.h"
#include "daemon/rpc/tenant.h"
#include "daemon/rpc/wire/payload.h"
#include "proto/suggest.h"

enum {
    ID = TIMER_PARAM_COUNT,
    UNSET,
    IF_PAYLOAD
};

static const struct param edit_params[] = {
#define NUMBER_ROW(id, key, member, usual, ...) PARAM(key, __VA_ARGS__, .fallback = (usual)),
#define TEXT_ROW(id, key, member, ...) PARAM(key, __VA_ARGS__),
#define OWN_ROW(id, key, ...) PARAM(key, __VA_ARGS__),
#include "proto/timer_params.def"
    [ID] = PARAM("id", PARAM_INTEGER, .least = 1, .most = LIMIT_EXACT_INTEGER),
    [UNSET] = PARAM("unset", PARAM_ARRAY),
    [IF_PAYLOAD] = PARAM("if_payload", PARAM_JSON, .most = LIMIT_PAYLOAD_BYTES),
};

_Static_assert(COUNT_OF(edit_params) <= MOST_PARAMS, "no method has more");

#define FIXED_PARAMS                                                                               \
    (PARAM_BIT(CLOCK) | PARAM_BIT(LIFETIME) | PARAM_BIT(PAUSED) | PARAM_BIT(IF_EXISTS))

static bool check_none_fixed(uint64_t given, struct fault *fault)
{
    if (!(given & FIXED_PARAMS))
        return true;
    const int index = __builtin_ctzll(given & FIXED_PARAMS);
    const char *name = timer_params[index].name.bytes;
    if (index == TIMER_PARAM_IF_EXISTS)
        return REFUSE_PARAM(fault, name, "if_exists is only for timer.set");
    return REFUSE_PARAM(fault, name, "%s cannot be edited; %s", name,
                        index == TIMER_PARAM_PAUSED ? "pause or resume the timer"
                                                    : "set the timer again");
}

static bool add_unset(struct text value, uint64_t *params, struct fault *fault)
{
    if (scan_type_of(value) != SCAN_STRING)
        return REFUSE_PARAM(fault, "unset", "unset must be a list of the names of params");
    struct word_room room;
    struct suggestion suggestion = {.typed = scan_word(value, &room)};
    for (int index = 0; index < TIMER_PARAM_COUNT; index++) {
        if (text_equal(timer_params[index].name, suggestion.typed)) {
            *params |= UINT64_C(1) << index;
            return true;
        }
        suggestion_offer(&suggestion, timer_params[index].name.bytes);
    }
    return REFUSE_PARAM(fault, "unset", "a timer has no param \"%.*s\"%s",
                        TEXT_ARGS(text_excerpt(suggestion.typed)), suggestion.hint);
}

static bool read_unset(const struct arguments *arguments, uint64_t *params, struct fault *fault)
{
    *params = 0;
    if (!argument_given(arguments, UNSET))
        return true;
    struct scanner scanner = scanner_of(argument_text(arguments, UNSET));
    scan_open(&scanner, '[');
    for (int count = 0; scan_element(&scanner); count++) {
        if (count == 2 * TIMER_PARAM_COUNT)
            return REFUSE_PARAM(fault, "unset", "unset lists more names than there are params");
        if (!add_unset(scan_value(&scanner), params, fault))
            return false;
    }
    const uint64_t fixed = *params & (FIXED_PARAMS | PARAM_BIT(NAME) | PARAM_BIT(DRY_RUN));
    const uint64_t given = *params & arguments->given;
    if (fixed)
        return REFUSE_PARAM(fault, "unset", "%s cannot be unset",
                            timer_params[__builtin_ctzll(fixed)].name.bytes);
    return !given || REFUSE_PARAM(fault, "unset", "%s cannot be both given and unset",
                                  timer_params[__builtin_ctzll(given)].name.bytes);
}

static uint64_t job_params(void)
{
    uint64_t params = 0;
    for (int index = 0; index < TIMER_PARAM_COUNT; index++)
        params |= (uint64_t)timer_params[index].needs_queue << index;
    return params;
}

/* The old params that cannot go with those that were given or unset. */
static uint64_t displaced_by(const struct arguments *arguments, uint64_t unset)
{
    const uint64_t given = arguments->given;
    const uint64_t repeating = timer_params_with(TRAIT_REPEATS);
    const bool skips_no_more = (unset & PARAM_BIT(MISSED)) ||
                               ((given & PARAM_BIT(MISSED)) &&
                                argument_number(arguments, TIMER_PARAM_MISSED) != MISSED_SKIP);
    return (given & START_PARAMS ? START_PARAMS : 0) | (given & repeating ? repeating : 0) |
           (unset & PARAM_BIT(QUEUE) ? job_params() : 0) | (skips_no_more ? PARAM_BIT(GRACE) : 0);
}

static void reset(struct timer_spec *spec, uint64_t params)
{
#define NUMBER_ROW(id, key, member, ...)                                                           \
    if (params & PARAM_BIT(id))                                                                    \
        spec->member = timer_spec_defaults.member;
#define TEXT_ROW NUMBER_ROW
#define OWN_ROW(...)
#include "proto/timer_params.def"
    if (params & PARAM_BIT(TZ))
        spec->zone = NULL;
    if (params & spec_start_param(spec->start)) {
        spec->start = START_EVERY;
        spec->first = 0;
        spec->expression = (struct text){0};
        spec->calendar = NULL;
    }
}

static bool read_changes(struct call *call, const struct arguments *arguments,
                         struct timer_spec *spec, struct calendar *calendar)
{
    uint64_t unset;
    if (!check_none_fixed(arguments->given, &call->fault) ||
        !read_unset(arguments, &unset, &call->fault))
        return false;
    const bool had_dates = spec_needs_realtime(spec) || spec->terms.until != NEVER;
    reset(spec, unset | displaced_by(arguments, unset));
    if (!timer_args_read(call, arguments, spec, calendar))
        return false;
    /* The zone goes with the last param that was read in it. */
    if (had_dates && !spec_needs_realtime(spec) && spec->terms.until == NEVER)
        spec->zone = NULL;
    return true;
}

static enum call_status edit_timer(struct call *call, const struct arguments *arguments)
{
    struct timer *timer = timer_find(call->space, argument_text(arguments, TIMER_PARAM_NAME),
                                     (uint64_t)argument_number(arguments, ID), &call->fault);
    if (!timer)
        return CALL_REFUSED;
    if (argument_given(arguments, IF_PAYLOAD) &&
        !payload_equal(&call->space->core->seed, timer_payload(timer),
                       argument_text(arguments, IF_PAYLOAD)))
        return CALL_REFUSE(call, FAULT_BUSY, "if_payload",
                           "the timer's payload has changed since it was read; read it again");
    audit_note_old(&call->session->tenant->audit, timer);
    struct calendar calendar;
    struct timer_spec spec = timer_spec_of(timer);
    struct edit edit;
    if (!read_changes(call, arguments, &spec, &calendar))
        return CALL_REFUSED;
    timer_args_match_payload(timer, &spec);
    if (!edit_prepare(&edit, call->owner, timer, &spec, &call->fault))
        return CALL_REFUSED;
    encode_timer(&call->out, edit.draft);
    const bool fits = call_check_room(call, NULL);
    (fits && !argument_number(arguments, TIMER_PARAM_DRY_RUN) ? edit_commit : edit_discard)(&edit);
    return fits ? CALL_ANSWERED : CALL_REFUSED;
}

const struct method edit_methods[] = {
    {METHOD("timer.edit", edit_timer), TAKING(edit_params), .is_held = true},
    {.handle = NULL},
};
