#include "client/cli/timer_flags.h"

#include "proto/command_payload.h"

const char *const timer_flags_headings[HEADING_COUNT] = {
    [HEADING_SCHEDULE] = "When it fires:",
    [HEADING_COMMAND] = "The command:",
    [HEADING_TIMING] = "More about when:",
    [HEADING_JOBS] = "Jobs, also those of a command:",
};

static struct flag flags[TIMER_PARAM_COUNT + 2 + COMMAND_KEY_COUNT];
static size_t count;

static const char *heading_of(enum timer_param id)
{
    const uint64_t timing = PARAM_BIT(TZ) | PARAM_BIT(TIMES) | PARAM_BIT(CLOCK) | PARAM_BIT(WAKE);
    if (timer_params[id].traits & TRAIT_SCHEDULE)
        return timer_flags_headings[HEADING_SCHEDULE];
    if (timer_params[id].traits || timing >> id & 1)
        return timer_flags_headings[HEADING_TIMING];
    return timer_params[id].needs_queue || id == TIMER_PARAM_QUEUE
               ? timer_flags_headings[HEADING_JOBS]
               : NULL;
}

size_t timer_flags_count(void)
{
    static const enum value_kind kinds[TIMER_PARAM_COUNT] = {
        [TIMER_PARAM_NAME] = VALUE_TIMER,
        [TIMER_PARAM_FOLLOWS] = VALUE_TIMER,
        [TIMER_PARAM_FAILURE_QUEUE] = VALUE_QUEUE,
        [TIMER_PARAM_SOURCE] = VALUE_FILE,
        [TIMER_PARAM_TZ] = VALUE_ZONE,
        [TIMER_PARAM_CLOCK] = VALUE_CLOCK,
        [TIMER_PARAM_QUEUE] = VALUE_QUEUE,
    };
    static struct phrase names[TIMER_PARAM_COUNT];
    if (count > 0)
        return count;
    for (; count < TIMER_PARAM_COUNT; count++) {
        const struct param *param = &timer_params[count];
        names[count] = phrase_respelled(param->name.bytes, '_', '-');
        flags[count] = (struct flag)FLAG(names[count].text, param->placeholder, param->help,
                                         .choices = param->words, .kind = kinds[count],
                                         .is_list = param->type == PARAM_LINES,
                                         .heading = heading_of((enum timer_param)count));
    }
    flags[TIMER_PARAM_KEY].help = "jobs with one key take turns with others; also --lock, since "
                                  "commands with one run one at a time";
    flags[count++] = (struct flag)FLAG("payload-json", "JSON", "send this JSON value instead");
    flags[count++] =
        (struct flag)FLAG("shell", "TEXT", "run this with /bin/sh -c, instead of a COMMAND",
                          .heading = timer_flags_headings[HEADING_COMMAND]);
    for (const struct command_key *key = command_keys; key < command_keys + COMMAND_KEY_COUNT;
         key++)
        if (key->flag)
            flags[count++] =
                (struct flag)FLAG(key->flag, key->placeholder, key->help,
                                  .kind = key->type == COMMAND_FOLDER  ? VALUE_FOLDER
                                          : key->type == COMMAND_FILES ? VALUE_FILE
                                                                       : VALUE_OTHER,
                                  .heading = timer_flags_headings[HEADING_COMMAND],
                                  .is_list = key->is_list || key->type == COMMAND_VARIABLES);
    return count;
}

const struct flag *timer_flags_get(size_t index)
{
    return index < timer_flags_count() ? &flags[index] : NULL;
}

const struct flag *timer_flags_find(const char *name)
{
    const struct phrase wanted =
        phrase_respelled(strcmp(name, "lock") == 0 ? "key" : name, '_', '-');
    for (size_t i = 0; i < timer_flags_count(); i++)
        if (strcmp(flags[i].name, wanted.text) == 0)
            return &flags[i];
    return NULL;
}

uint64_t timer_flags_param(const struct flag *flag)
{
    for (size_t i = 0; i < count; i++)
        if (flag == &flags[i])
            return i < TIMER_PARAM_COUNT ? UINT64_C(1) << i : PARAM_BIT(PAYLOAD);
    return 0;
}
