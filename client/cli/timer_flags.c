#include "client/cli/timer_flags.h"

#include "client/common/json.h"

const struct flag *timer_flags_get(enum timer_param id)
{
    static const enum value_kind kinds[TIMER_PARAM_COUNT] = {
        [TIMER_PARAM_NAME] = VALUE_TIMER,
        [TIMER_PARAM_TZ] = VALUE_ZONE,
        [TIMER_PARAM_CLOCK] = VALUE_CLOCK,
        [TIMER_PARAM_QUEUE] = VALUE_QUEUE,
    };
    static struct flag flags[TIMER_PARAM_COUNT];
    static struct phrase names[TIMER_PARAM_COUNT];
    if (!flags[id].name) {
        const struct param *param = &timer_params[id];
        names[id] = phrase_of("%s", param->name.bytes);
        for (char *at = names[id].text; (at = strchr(at, '_'));)
            *at = '-';
        flags[id] = (struct flag)FLAG(names[id].text, param->placeholder, param->help,
                                      .choices = param->words, .kind = kinds[id]);
    }
    return &flags[id];
}

bool timer_flags_put(struct buffer *params, const struct invocation *invocation,
                     enum timer_param id)
{
    const char *key = timer_params[id].name.bytes;
    const char *flag = timer_flags_get(id)->name;
    int64_t number = 0;
    if (timer_params[id].type == PARAM_BOOLEAN)
        put_json(params, key, TEXT("true"));
    else if (timer_params[id].type != PARAM_INTEGER)
        put_string(params, key, flag_value(invocation, flag));
    else if (flag_integer(invocation, flag, INT64_MIN, INT64_MAX, &number))
        put_integer(params, key, number);
    else
        return false;
    return true;
}
