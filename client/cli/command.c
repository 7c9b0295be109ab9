#include "client/cli/command.h"

#include "client/cli/timer_flags.h"

const struct command global_options = {
    .flags = FLAGS(
        FLAG("json", NULL, "print the daemon's JSON, one value a line"),
        FLAG("socket", "PATH", "use the daemon at this socket (default: $TIMERD_SOCKET)",
             .kind = VALUE_FILE),
        FLAG("system", NULL, "use the system's daemon"), FLAG("user", NULL, "use your own daemon"),
        FLAG("fleet", "NAME", "use this fleet, whose timers several hosts share",
             .kind = VALUE_FLEET),
        FLAG("namespace", "WHOSE", "use the timers of user:NAME or group:NAME"),
        FLAG("help", NULL, "show help, with examples"), FLAG("version", NULL, "show the version")),
};

const struct flag *command_flag(const struct command *command, size_t index)
{
    if (command && command->takes_timer_params) {
        if (index < timer_flags_count())
            return timer_flags_get(index);
        index -= timer_flags_count();
    }
    return command && command->flags && command->flags[index].name ? &command->flags[index] : NULL;
}

const struct flag *command_find_flag(const struct command *command, struct text name)
{
    const struct flag *flag;
    for (size_t i = 0; (flag = command_flag(command, i)); i++)
        if (text_equal(text_of(flag->name), name))
            break;
    return flag;
}

bool command_is_in(const struct command *command, const char *family)
{
    const size_t length = strlen(family);
    return strncmp(command->name, family, length) == 0 && command->name[length] == ' ';
}

struct phrase command_method(const struct command *command)
{
    return strchr(command->name, ' ') ? phrase_respelled(command->name, ' ', '.')
                                      : phrase_of("timer.%s", command->name);
}

struct phrase command_suggest(const struct suggestion *suggestion)
{
    return suggestion->best ? phrase_of("; did you mean '%s'?", suggestion->best)
                            : (struct phrase){""};
}

struct phrase command_usage(const struct command *command)
{
    return phrase_of("Usage: timerctl %s%s%s", command->name, *command->usage ? " " : "",
                     command->usage);
}

void command_hint(const struct command *command)
{
    if (command) {
        hint("%s", command_usage(command).text);
        hint("'timerctl %s --help' has the options, and examples.", command->name);
    } else {
        hint("'timerctl --help' lists the commands and options.");
    }
}
