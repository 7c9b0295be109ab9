/* timerctl: takes the command line apart, and performs it. Flags may stand anywhere, so the command
 * is found first. A process performs one command, so what must last as long is static, and is left
 * to the exit. */
#include <pwd.h>
#include <stdlib.h>

#include "client/cli/complete.h"
#include "client/cli/lookup.h"
#include "client/cli/schedule/param_set.h"
#include "client/cli/schedule/words.h"
#include "client/cli/timer_flags.h"
#include "proto/duration.h"

static bool check_choice(const struct flag *flag, const char *value)
{
    struct suggestion suggestion = {.typed = text_of(value)};
    struct phrase all = {""};
    for (const char *const *choice = flag->choices; *choice; choice++) {
        if (strcmp(*choice, value) == 0)
            return true;
        suggestion_offer(&suggestion, *choice);
        all = phrase_of("%s%s%s", all.text, !all.text[0] ? "" : choice[1] ? ", " : " or ", *choice);
    }
    complain("--%s takes %s, not '%s'%s", flag->name, all.text, value,
             command_suggest(&suggestion).text);
    return false;
}

/* Of most flags the last value counts, as scripts may expect. But two schedules are both meant. */
static bool check_repeat(const struct invocation *invocation, const struct flag *flag,
                         const char *value)
{
    const char *name = flag->name;
    const char *earlier = flag_value(invocation, name);
    if (!earlier || strcmp(earlier, value) == 0 || flag->is_list)
        return true;
    if (timer_flags_param(flag) & SCHEDULE_PARAMS)
        return FAIL(false,
                    "--%s is given twice, but a timer has one schedule; set one timer for each",
                    name);
    if (words_have(WORDS("shell", "script", "only-if", "on-failure", "on-recovery"), text_of(name)))
        return FAIL(false, "--%s is given twice; join the commands into one, with ';' or '&&'",
                    name);
    complain("warning: --%s is given twice, so '%s' is not used", name, earlier);
    return true;
}

/* Reads the flag at `**words`, and steps over its value if that is the next word. */
static enum status read_flag(struct invocation *invocation, char ***words)
{
    const char *word = **words;
    const struct flag *flag = lookup_flag(invocation->command, word);
    if (!flag)
        return lookup_refuse_flag(invocation->command, word);
    const char *joined = lookup_joined_value(word);
    if (joined && strcmp(flag->name, "user") == 0)
        return lookup_refuse_user(joined);
    if (joined && !flag->value)
        return MISUSED(invocation, "--%s takes no value", flag->name);
    const char *value = joined ? joined : flag->value ? *++*words : "";
    if (!value || (!joined && strcmp(value, "--") == 0))
        return MISUSED(invocation, "--%s needs a value: --%s %s", flag->name, flag->name,
                       flag->value);
    if ((flag->choices && !check_choice(flag, value)) || !check_repeat(invocation, flag, value))
        return STATUS_USAGE;
    invocation->flags[invocation->flag_count++] = (struct given_flag){flag, value};
    return STATUS_DONE;
}

/* `index` is that of the argument which follows --user. Timers share names such as "backup" and
 * "mail" with system accounts, so in the first place it is taken for a timer. */
static enum status check_user(const struct invocation *invocation, size_t index)
{
    const char *word = invocation->arguments[index];
    const struct command *command = invocation->command;
    if (invocation->argument_count > command->max_arguments)
        return lookup_refuse_user(word);
    if (!getpwnam(word))
        return STATUS_DONE;
    if (index > 0 && command->max_arguments != ANY_NUMBER)
        return lookup_refuse_user(word);
    if (index > 0 || (command->min_arguments == 0 && !command->takes_program))
        complain("warning: --user takes no name, so '%s' is an argument; for that user's timers, "
                 "use --namespace user:%s",
                 word, word);
    return STATUS_DONE;
}

/* As in "set tea 3 min" and "set tea tomorrow 9am". */
static bool advise_on_split_time(const struct invocation *invocation)
{
    struct phrase words = {""};
    for (const char *const *word = invocation->arguments + 1; *word; word++)
        if (words.text[0] || strcmp(*word, "at") != 0)
            words = phrase_of("%s%s%s", words.text, words.text[0] ? " " : "", *word);
    if (duration_parse(text_of(words.text), &(nanos){0}, &(struct fault){0}))
        return FAIL(true, "a duration is one argument, so quote it: '%s'", words.text);
    return !when_check_duration(words.text);
}

static enum status check_counts(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    if (invocation->argument_count < command->min_arguments)
        return MISUSED(invocation, "%s needs %s", command->name,
                       invocation->argument_count ? "another argument" : "an argument");
    if (command->takes_timer_params && invocation->argument_count > command->max_arguments &&
        advise_on_split_time(invocation))
        return STATUS_USAGE;
    if (command->instead && invocation->argument_count > command->max_arguments) {
        complain("unexpected argument '%s'", invocation->arguments[command->max_arguments]);
        hint("%s", command->instead);
        return STATUS_USAGE;
    }
    if (invocation->argument_count > command->max_arguments)
        return MISUSED(
            invocation, "unexpected argument '%s'%s", invocation->arguments[command->max_arguments],
            command->takes_program ? "; quote a value with spaces, and put '--' before a command"
                                   : "");
    if (invocation->program && !invocation->program[0])
        return MISUSED(invocation, "a command must follow '--'");
    return STATUS_DONE;
}

/* Also answers --help and --version. */
static enum status parse(struct invocation *invocation, int argc, char **argv)
{
    *invocation = (struct invocation){
        .arguments = allocated(calloc((size_t)argc + 2, sizeof *invocation->arguments)),
        .flags = allocated(calloc((size_t)argc + 1, sizeof *invocation->flags)),
    };
    char **words = argv + (argc > 0);
    TRY(lookup_command(invocation, words));
    const struct command *command = invocation->command;
    if (!command)
        return STATUS_DONE;

    size_t name_words = strchr(command->name, ' ') ? 2 : 1;
    size_t after_user = SIZE_MAX;
    for (bool flags_ended = false; *words && !invocation->program; words++) {
        if (!flags_ended && strcmp(*words, "--") == 0) {
            flags_ended = true;
            invocation->program = command->takes_program ? words + 1 : NULL;
        } else if (!flags_ended && lookup_is_flag(*words)) {
            TRY(read_flag(invocation, &words));
        } else if (name_words > 0) {
            name_words--;
        } else {
            if (strcmp(words[-1], "--user") == 0)
                after_user = invocation->argument_count;
            invocation->arguments[invocation->argument_count++] = *words;
        }
    }
    invocation->json = flag_value(invocation, "json") != NULL;
    if (after_user != SIZE_MAX && flag_value(invocation, "user"))
        TRY(check_user(invocation, after_user));
    TRY(flag_integer(invocation, "id", 1, LIMIT_EXACT_INTEGER, &invocation->id));
    return check_counts(invocation);
}

static enum status perform(int argc, char **argv, struct link *link)
{
    static struct invocation invocation;
    TRY(parse(&invocation, argc, argv));
    if (!invocation.command)
        return STATUS_DONE;
    TRY(link_start(link, flag_link_choice(&invocation)));
    return invocation.command->perform(&invocation, link);
}

int main(int argc, char **argv)
{
    output_start();
    if (argc > 3 && strcmp(argv[1], "__complete") == 0) {
        complete_words(argv + 3);
        return STATUS_DONE;
    }
    struct link link = {0};
    const enum status status = perform(argc, argv, &link);
    link_end(&link);
    progress_clear();
    /* A failure keeps its status even if nobody is left to read the output. */
    if (status == STATUS_DONE)
        output_flush();
    return (int)status;
}
