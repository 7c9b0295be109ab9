/* timerctl group */
#include "client/cli/command.h"
#include "client/cli/commands/overview.h"

static enum status change_group(const struct invocation *invocation, struct link *link)
{
    const struct command *command = invocation->command;
    const char *effect = strcmp(command->name, "group delete") == 0  ? "cancelled"
                         : strcmp(command->name, "group pause") == 0 ? "stopped"
                                                                     : "started";
    const char *group = invocation->arguments[0];
    const char *params =
        OBJECT(STRING("group", group), BOOLEAN("skip", flag_value(invocation, "skip")),
               STRING("lifetime", flag_value(invocation, "lifetime")));
    struct text result;
    TRY(link_request(link, command_method(command).text, params, &result));
    link_say(link, "%s the group %s: %s %s", command->done, group,
             describe_count(result, "count", "timer").text, effect);
    if (field_integer(result, "skipped") > 0)
        link_say(link, "Skipped %s that passed in the pause",
                 describe_count(result, "skipped", "date").text);
    return STATUS_DONE;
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
    return overview_print(link, &(struct overview){"group.list", WORDS("GROUP", "STATE", "TIMERS"),
                                                   "No groups. A timer named GROUP/NAME is in one.",
                                                   add_row});
}

const struct command group_pause_command = {
    .name = "group pause",
    .heading = "Handle a group as one:",
    .usage = "GROUP",
    .summary = "Hold all timers named GROUP/..., later ones too",
    .examples = WORDS("timerctl group pause backup"),
    .flags = FLAGS(FLAG_LIFETIME),
    ARGUMENTS(1, 1, VALUE_GROUP),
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
    .done = "Resumed",
    .perform = change_group,
};

const struct command group_delete_command = {
    .name = "group delete",
    .usage = "GROUP",
    .summary = "Cancel a group's timers and clear its pause",
    .examples = WORDS("timerctl group delete level1"),
    ARGUMENTS(1, 1, VALUE_GROUP),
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
