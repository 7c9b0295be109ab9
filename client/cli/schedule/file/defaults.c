#include "client/cli/schedule/file/defaults.h"

#include "client/cli/schedule/params.h"
#include "client/cli/schedule/program.h"
#include "client/cli/schedule/words.h"

#define WORK_FLAGS WORDS("script", "shell", "queue")

/* Whether a default can apply may depend on those of earlier stages. */
enum stage {
    STAGE_ESSENCE, /* when it fires, and what it does */
    STAGE_CLOCK,
    STAGE_TERMS,
    STAGE_REST,
    STAGE_COUNT,
};

static enum stage stage_of(const char *flag)
{
    if (timer_flags_param(timer_flags_find(flag)) & SCHEDULE_PARAMS ||
        words_have(WORK_FLAGS, text_of(flag)))
        return STAGE_ESSENCE;
    if (strcmp(flag, "clock") == 0)
        return STAGE_CLOCK;
    return words_have(WORDS("start", "until", "exclude", "missed", "jitter", "on-failure",
                            "on-recovery", "failure-queue"),
                      text_of(flag))
               ? STAGE_TERMS
               : STAGE_REST;
}

static bool has_work(const struct settings *settings)
{
    return program_is_given(settings) || settings_have(settings, "queue");
}

static bool suits_schedule(const struct given_flag *given, const struct settings *own,
                           const struct settings *all)
{
    const char *flag = given->flag->name;
    const bool is_dated = settings_params(all) & (CALENDAR_PARAMS | PARAM_BIT(AT));
    const bool repeats = settings_params(all) & REPEATING_PARAMS;
    const bool may_be_realtime =
        !settings_have(all, "clock") || settings_say(all, "clock", "realtime");
    if (timer_flags_param(timer_flags_find(flag)) & SCHEDULE_PARAMS)
        return !params_have_schedule(own) || (strcmp(flag, "after") == 0 && !is_dated &&
                                              settings_have_any(own, WORDS("every", "rest")));
    if (strcmp(flag, "clock") == 0)
        return !settings_have(all, "boot") &&
               (strcmp(given->value, "realtime") == 0 ||
                !(is_dated || settings_have_any(own, WORDS("start", "until", "exclude"))));
    if (words_have(WORDS("start", "until"), text_of(flag)))
        return repeats && may_be_realtime && !settings_have_any(all, WORDS("boot", "follows"));
    if (strcmp(flag, "exclude") == 0)
        return settings_params(all) & CALENDAR_PARAMS ||
               (settings_have(all, "every") && may_be_realtime && !settings_have(all, "boot"));
    if (strcmp(flag, "fixed-jitter") == 0)
        return settings_have(all, "jitter");
    if (strcmp(flag, "tz") == 0)
        return is_dated || settings_have_any(all, WORDS("start", "until", "exclude"));
    if (strcmp(flag, "wake") == 0)
        return may_be_realtime || settings_say(all, "clock", "boottime");
    if (strcmp(flag, "grace") == 0)
        return settings_say(all, "missed", "skip");
    return strcmp(flag, "times") != 0 || repeats;
}

static bool suits_work(const struct flag *flag, const struct settings *own,
                       const struct settings *all)
{
    if (words_have(WORK_FLAGS, text_of(flag->name)))
        return !has_work(own);
    if (words_have(WORDS("payload", "payload-json"), text_of(flag->name)))
        return !settings_have_any(own, WORDS("payload", "payload-json"));
    if ((words_have(WORDS("on-failure", "on-recovery"), text_of(flag->name)) &&
         settings_have(own, "failure-queue")) ||
        (strcmp(flag->name, "failure-queue") == 0 && program_has_alert(own)))
        return false;
    if (strncmp(flag->name, "alert-", strlen("alert-")) == 0)
        return program_has_alert(all) || settings_have(all, "failure-queue");
    if (program_has_flag(flag->name))
        return program_is_given(all);
    return !timer_params[__builtin_ctzll(timer_flags_param(flag))].needs_queue || has_work(all) ||
           strcmp(flag->name, "rest") == 0;
}

static void add_all(struct settings *all, const struct settings *own, bool are_variables)
{
    for (size_t i = 0; i < own->given.flag_count; i++) {
        const struct given_flag *given = &own->given.flags[i];
        if ((strcmp(given->flag->name, "env") == 0) == are_variables)
            settings_add(all, given->flag, given->value, own->lines[i]);
    }
}

struct settings defaults_apply(const struct definition *defaults, const struct definition *timer)
{
    const struct settings *own = &timer->settings;
    const struct settings *shared = &defaults->settings;
    struct settings all = *own;
    all.given = (struct invocation){.program = (has_work(own) ? own : shared)->given.program};
    all.lines = NULL;
    add_all(&all, own, false);
    for (enum stage stage = STAGE_ESSENCE; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < shared->given.flag_count; i++) {
            const struct given_flag *given = &shared->given.flags[i];
            const char *flag = given->flag->name;
            if (stage_of(flag) == stage &&
                (strcmp(flag, "env") == 0 || !definition_mentions(timer, flag)) &&
                suits_schedule(given, own, &all) && suits_work(given->flag, own, &all))
                settings_add(&all, given->flag, given->value, shared->lines[i]);
        }
    }
    /* Of two values for a variable, the later counts. */
    add_all(&all, own, true);
    return all;
}
