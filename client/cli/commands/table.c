#include "client/cli/commands/table.h"

extern const struct command set_command, get_command, list_command, top_command, wait_command,
    cancel_command;
extern const struct command run_command, runs_command, output_command, ps_command, kill_command,
    retry_command;
extern const struct command pause_command, resume_command, toggle_command, restart_command,
    shift_command, trigger_command;
extern const struct command release_command, check_command, status_command, watch_command,
    log_command, web_command;
extern const struct command edit_command, apply_command, validate_command, convert_command,
    adopt_command;
extern const struct command agenda_command, preview_command, export_command, import_command;
extern const struct command work_command, runner_command, queues_command, queue_set_command,
    queue_pause_command, queue_resume_command;
extern const struct command group_pause_command, group_resume_command, group_delete_command,
    group_list_command;
extern const struct command clock_create_command, clock_pause_command, clock_resume_command,
    clock_scale_command, clock_tick_command, clock_get_command, clock_list_command,
    clock_delete_command;
extern const struct command advance_command, call_command;

const struct command *const commands[] = {
    &set_command,          &list_command,         &get_command,
    &edit_command,         &cancel_command,       &wait_command,
    &top_command,

    &run_command,          &runs_command,         &output_command,
    &ps_command,           &kill_command,         &retry_command,

    &pause_command,        &resume_command,       &toggle_command,
    &restart_command,      &shift_command,        &trigger_command,

    &check_command,        &status_command,       &watch_command,
    &log_command,          &web_command,          &release_command,

    &apply_command,        &validate_command,     &convert_command,
    &adopt_command,        &preview_command,      &agenda_command,
    &export_command,       &import_command,

    &queues_command,       &queue_set_command,    &queue_pause_command,
    &queue_resume_command, &work_command,         &runner_command,

    &group_pause_command,  &group_resume_command, &group_delete_command,
    &group_list_command,

    &clock_create_command, &clock_pause_command,  &clock_resume_command,
    &clock_scale_command,  &clock_tick_command,   &clock_get_command,
    &clock_list_command,   &clock_delete_command,

    &advance_command,      &call_command,         NULL,
};

const struct command *command_find(const char *name)
{
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}
