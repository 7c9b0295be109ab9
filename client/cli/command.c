/* The command table. Each command is defined beside its code. */
#include "client/cli/command.h"

#include "client/cli/timer_flags.h"

extern const struct command set_command, get_command, list_command, cancel_command, pause_command,
    resume_command, toggle_command, restart_command, shift_command, trigger_command;
extern const struct command wait_command, watch_command, log_command, top_command;
extern const struct command work_command, runner_command, queue_list_command;
extern const struct command group_pause_command, group_resume_command, group_delete_command,
    group_list_command;
extern const struct command clock_create_command, clock_pause_command, clock_resume_command,
    clock_scale_command, clock_tick_command, clock_get_command, clock_list_command,
    clock_delete_command;
extern const struct command preview_command, status_command, export_command, import_command,
    call_command, complete_command;

const struct command *const commands[] = {
    &set_command,
    &get_command,
    &list_command,
    &cancel_command,
    &pause_command,
    &resume_command,
    &toggle_command,
    &restart_command,
    &shift_command,
    &trigger_command,
    &wait_command,
    &watch_command,
    &log_command,
    &top_command,
    &work_command,
    &runner_command,
    &queue_list_command,

    &group_pause_command,
    &group_resume_command,
    &group_delete_command,
    &group_list_command,
    &clock_create_command,
    &clock_pause_command,
    &clock_resume_command,
    &clock_scale_command,
    &clock_tick_command,
    &clock_get_command,
    &clock_list_command,
    &clock_delete_command,
    &preview_command,
    &status_command,
    &export_command,
    &import_command,
    &call_command,
    &complete_command,
    NULL,
};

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
        if (index < TIMER_PARAM_COUNT)
            return timer_flags_get((enum timer_param)index);
        index -= TIMER_PARAM_COUNT;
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

const struct command *command_find(const char *name)
{
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

bool command_is_in(const struct command *command, const char *family)
{
    const size_t length = strlen(family);
    return strncmp(command->name, family, length) == 0 && command->name[length] == ' ';
}
