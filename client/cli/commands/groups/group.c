/* timerctl group */
#include "client/cli/command.h"
#include "client/cli/commands/overview.h"
#include "client/common/json.h"

static enum status change_group(const struct invocation *invocation, struct link *link)
{
    const struct command *command = invocation->command;
    const char *effect = strcmp(command->method, "group.delete") == 0  ? "cancelled"
                         : strcmp(command->method, "group.pause") == 0 ? "stopped"
                                                                       : "started";
    const char *group = invocation->arguments[0];
    struct buffer params = {0};
    put_string(&params, "group", group);
    put_string(&params, "lifetime", flag_value(invocation, "lifetime"));
    put_flag(&params, "skip", flag_value(invocation, "skip"));
    struct text result;
    const enum status status = link_request(link, command->method, &params, &result);
    if (status == STATUS_DONE && !invocation->json)
        say("%s the group %s: %s %s", command->done, group,
            format_count(field_integer(result, "count"), "timer").text, effect);
    if (status == STATUS_DONE && !invocation->json && field_integer(result, "skipped") > 0)
        say("Skipped %s that passed in the pause",
            format_count(field_integer(result, "skipped"), "date").text);
    return status;
}

static void add_row(struct grid *grid, struct text group)
{
    const bool paused = field_is_true(group, "paused");
    grid_add(grid, STYLE_PLAIN, field_phrase(group, "name").text);
    grid_add(grid, paused ? STYLE_WARNING : STYLE_GOOD, paused ? "paused" : "running");
    grid_add_text(grid, STYLE_PLAIN, scan_find(group, "timers"));
}

static enum status perform_list(const struct invocation *invocation, struct link *link)
{
    (void)invocation;
    return overview_print(
        link, &(struct overview){"group.list", "groups", WORDS("GROUP", "STATE", "TIMERS"),
                                 "No groups. A timer named GROUP/NAME is in one.", add_row});
}

const struct command group_pause_command = {
    .name = "group pause",
    .heading = "Handle a group as one:",
    .usage = "GROUP",
    .summary = "Hold all timers named GROUP/..., later ones too",
    .examples = WORDS("timerctl group pause backup"),
    .flags = FLAGS(FLAG_LIFETIME),
    ARGUMENTS(1, 1, VALUE_GROUP),
    .method = "group.pause",
    .done = "Paused",
    .perform = change_group,
};

const struct command group_resume_command = {
    .name = "group resume",
    .usage = "GROUP",
    .summary = "Let a group go on, but for timers paused by themselves",
    .examples = WORDS("timerctl group resume backup"),
    .flags = FLAGS(FLAG_SKIP),
    ARGUMENTS(1, 1, VALUE_GROUP),
    .method = "group.resume",
    .done = "Resumed",
    .perform = change_group,
};

const struct command group_delete_command = {
    .name = "group delete",
    .usage = "GROUP",
    .summary = "Cancel a group's timers and clear its pause",
    .examples = WORDS("timerctl group delete level1"),
    ARGUMENTS(1, 1, VALUE_GROUP),
    .method = "group.delete",
    .done = "Deleted",
    .perform = change_group,
};

const struct command group_list_command = {
    .name = "group list",
    .usage = "",
    .summary = "List groups",
    .examples = WORDS("timerctl group list"),
    .perform = perform_list,
};
