#include "client/cli/schedule/settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/reader.h"

struct settings settings_of(const struct invocation *invocation)
{
    struct settings settings = {.given = {.command = invocation->command,
                                          .program = invocation->program,
                                          .id = invocation->id}};
    for (size_t i = 0; i < invocation->flag_count; i++)
        settings_add(&settings, invocation->flags[i].flag, invocation->flags[i].value, 0);
    return settings;
}

void settings_add(struct settings *settings, const struct flag *flag, const char *value,
                  size_t line)
{
    struct invocation *given = &settings->given;
    const size_t count = given->flag_count++;
    given->flags = grown(given->flags, count, sizeof *given->flags);
    settings->lines = grown(settings->lines, count, sizeof *settings->lines);
    given->flags[count] = (struct given_flag){flag, value};
    settings->lines[count] = line;
}

void settings_free(struct settings *settings)
{
    free(settings->given.flags);
    free(settings->lines);
}

uint64_t settings_params(const struct settings *settings)
{
    uint64_t params = 0;
    for (size_t i = 0; i < settings->given.flag_count; i++)
        params |= timer_flags_param(settings->given.flags[i].flag);
    return params;
}

bool settings_have(const struct settings *settings, const char *flag)
{
    return flag_value(&settings->given, flag) != NULL;
}

bool settings_have_any(const struct settings *settings, const char *const *flags)
{
    while (*flags && !settings_have(settings, *flags))
        flags++;
    return *flags != NULL;
}

bool settings_say(const struct settings *settings, const char *flag, const char *value)
{
    const char *given = flag_value(&settings->given, flag);
    return given && strcmp(given, value) == 0;
}

bool settings_unset(const struct settings *settings, const char *flag)
{
    return flag_was_given(&settings->given, "unset", flag);
}

size_t settings_line(const struct settings *settings, const char *flag)
{
    for (size_t i = settings->given.flag_count; i-- > 0;)
        if (strcmp(settings->given.flags[i].flag->name, flag) == 0)
            return settings->lines[i];
    return settings->line;
}

const char *settings_read(const struct settings *settings, const char *flag)
{
    const char *value = flag_value(&settings->given, flag);
    if (value && settings->file)
        settings_point_at(settings->file, settings_line(settings, flag));
    return value;
}

void settings_point_at(const char *file, size_t line)
{
    complain_at(phrase_of("%.200s, line %zu", file, line).text);
}

enum status settings_refuse(const struct settings *settings, const char *flag, const char *format,
                            ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; settings->file && (at = strstr(at, "--")); at++)
        if (ascii_is_letter(at[2]) && (at == message || at[-1] == ' '))
            memmove(at, at + 2, strlen(at + 2) + 1);
    if (settings->file)
        settings_point_at(settings->file, settings_line(settings, flag));
    complain("%s", message);
    if (!settings->file)
        command_hint(settings->given.command);
    return STATUS_USAGE;
}
