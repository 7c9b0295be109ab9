#include "client/cli/arguments.h"

#include <ctype.h>
#include <stdlib.h>

#include "client/cli/text/format.h"
#include "proto/suggest.h"

/* "-5m" and "-" are arguments. */
static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && word[1] != '.' && !isdigit((uint8_t)word[1]);
}

/* The name in "--name=value", with the protocol's spelling ("if_exists") accepted too. */
static struct phrase flag_name(const char *word)
{
    if (strcmp(word, "-h") == 0)
        return phrase_of("help");
    word += word[1] == '-' ? 2 : 1;
    struct phrase name = phrase_of("%.*s", (int)strcspn(word, "="), word);
    for (char *at = name.text; (at = strchr(at, '_'));)
        *at = '-';
    return name;
}

/* With no command, looks among the flags of all. */
static const struct flag *find_flag(const struct command *command, const char *word)
{
    if (word[1] != '-' && strcmp(word, "-h") != 0)
        return NULL;
    const struct phrase name = flag_name(word);
    const struct flag *flag = command_find_flag(&global_options, text_of(name.text));
    for (size_t i = 0; !flag && commands[i]; i++)
        if (!command || command == commands[i])
            flag = command_find_flag(commands[i], text_of(name.text));
    return flag;
}

static enum status refuse_flag(const struct command *command, const char *word)
{
    const struct phrase name = flag_name(word);
    struct suggestion suggestion = {.typed = text_of(name.text)};
    for (size_t i = 0; command_flag(command, i); i++)
        suggestion_offer(&suggestion, command_flag(command, i)->name);
    for (size_t i = 0; command_flag(&global_options, i); i++)
        suggestion_offer(&suggestion, command_flag(&global_options, i)->name);
    const int length = (int)strcspn(word, "=");
    if (suggestion.best)
        complain("unknown option '%.*s'; did you mean '--%s'?", length, word, suggestion.best);
    else if (command)
        complain("%s has no option '%.*s'", command->name, length, word);
    else
        complain("unknown option '%.*s'", length, word);
    help_hint(command);
    return STATUS_USAGE;
}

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
             suggestion.best ? phrase_of("; did you mean '%s'?", suggestion.best).text : "");
    return false;
}

/* Reads the flag at `**words`, and steps over its value if that is the next word. */
static enum status read_flag(struct invocation *invocation, char ***words)
{
    const char *word = **words;
    const struct flag *flag = find_flag(invocation->command, word);
    if (!flag)
        return refuse_flag(invocation->command, word);
    const char *equals = strchr(word, '=');
    if (equals && !flag->value)
        return MISUSED(invocation, "--%s takes no value", flag->name);
    const char *value = equals ? equals + 1 : flag->value ? *++*words : "";
    if (!value || (!equals && strcmp(value, "--") == 0))
        return MISUSED(invocation, "--%s needs a value: --%s %s", flag->name, flag->name,
                       flag->value);
    if (flag->choices && !check_choice(flag, value))
        return STATUS_USAGE;
    invocation->flags[invocation->flag_count++] = (struct given_flag){flag, value};
    return STATUS_DONE;
}

/* What can be told before the command is known. */
struct outline {
    const char *words[3];     /* the first that are neither flags nor their values */
    const char *unknown_flag; /* the first, if it stands before them all */
    bool help;
    bool version;
};

static struct outline outline_of(char **words)
{
    struct outline outline = {0};
    for (size_t count = 0; *words && strcmp(*words, "--") != 0; words++) {
        const struct flag *flag = is_flag(*words) ? find_flag(NULL, *words) : NULL;
        if (flag) {
            outline.help |= strcmp(flag->name, "help") == 0;
            outline.version |= strcmp(flag->name, "version") == 0;
            words += flag->value && !strchr(*words, '=') && words[1];
        } else if (!is_flag(*words) && count < COUNT_OF(outline.words)) {
            outline.words[count++] = *words;
        } else if (count == 0 && !outline.unknown_flag) {
            outline.unknown_flag = *words;
        }
    }
    if (text_equal(text_of(outline.words[0]), TEXT("help")))
        outline = (struct outline){.words = {outline.words[1], outline.words[2]}, .help = true};
    return outline;
}

static bool is_family(const char *word)
{
    for (size_t i = 0; commands[i]; i++)
        if (command_is_in(commands[i], word))
            return true;
    return false;
}

/* What people who know other tools type. */
static const char *synonym_of(const char *word)
{
    static const char *const synonyms[][2] = {
        {"ls", "list"},     {"rm", "cancel"},    {"remove", "cancel"},  {"delete", "cancel"},
        {"stop", "cancel"}, {"add", "set"},      {"create", "set"},     {"start", "set"},
        {"show", "get"},    {"info", "get"},     {"snooze", "shift"},   {"stats", "status"},
        {"history", "log"}, {"fire", "trigger"}, {"unpause", "resume"},
    };
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (strcmp(word, synonyms[i][0]) == 0)
            return synonyms[i][1];
    return NULL;
}

/* `family` is NULL if `word` is the first one. */
static enum status refuse_command(const char *family, const char *word)
{
    struct suggestion suggestion = {.typed = text_of(word)};
    struct phrase best = phrase_of("%s", !family && synonym_of(word) ? synonym_of(word) : "");
    const bool is_synonym = best.text[0] != '\0';
    for (size_t i = 0; commands[i] && !is_synonym; i++) {
        if (!commands[i]->summary || (family && !command_is_in(commands[i], family)))
            continue;
        const char *name = commands[i]->name + (family ? strlen(family) + 1 : 0);
        const struct phrase candidate = phrase_of("%.*s", (int)strcspn(name, " "), name);
        suggestion_offer(&suggestion, candidate.text);
        if (suggestion.best == candidate.text) {
            best = candidate;
            suggestion.best = best.text;
        }
    }
    const struct phrase lead = phrase_of("%s%s", family ? family : "", family ? " " : "");
    if (best.text[0])
        complain("unknown command '%s%s'; did you mean '%s%s'?", lead.text, word, lead.text,
                 best.text);
    else
        complain("unknown command '%s%s'", lead.text, word);
    hint("'timerctl %s--help' lists the commands.", lead.text);
    return STATUS_USAGE;
}

static enum status refuse_no_command(const char *family)
{
    struct buffer names = {0};
    for (size_t i = 0; family && commands[i]; i++)
        if (command_is_in(commands[i], family))
            buffer_printf(&names, "%s%s", names.length ? "," : "",
                          commands[i]->name + strlen(family));
    if (family) {
        complain("%s needs one of:%s", family, string_of(&names));
    } else {
        complain("a command is needed, such as 'timerctl set tea 3m' or 'timerctl list'");
        help_hint(NULL);
    }
    buffer_free(&names);
    return STATUS_USAGE;
}

/* Leaves the command NULL if the line asked only for help or the version. */
static enum status choose_command(struct invocation *invocation, char **words)
{
    const struct outline outline = outline_of(words);
    const char *family = outline.words[0] && is_family(outline.words[0]) ? outline.words[0] : NULL;
    const char *word = outline.words[family ? 1 : 0];
    const struct command *command =
        word ? command_find(family ? phrase_of("%s %s", family, word).text : word) : NULL;
    if (outline.version)
        say("timerctl " TIMERD_VERSION);
    else if (outline.unknown_flag && !command)
        return refuse_flag(NULL, outline.unknown_flag);
    else if (word && !command)
        return refuse_command(family, word);
    else if (outline.help && command)
        help_command(command);
    else if (outline.help)
        help_overview(family);
    else if (!command)
        return refuse_no_command(family);
    else
        invocation->command = command;
    return STATUS_DONE;
}

static enum status check_counts(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    if (invocation->argument_count < command->min_arguments)
        return MISUSED(invocation, "%s needs %s", command->name,
                       invocation->argument_count ? "another argument" : "an argument");
    if (invocation->argument_count > command->max_arguments)
        return MISUSED(
            invocation, "unexpected argument '%s'%s", invocation->arguments[command->max_arguments],
            command->takes_program ? "; quote a value with spaces, and put '--' before a command"
                                   : "");
    if (invocation->program && !invocation->program[0])
        return MISUSED(invocation, "a command must follow '--'");
    return STATUS_DONE;
}

enum status arguments_parse(struct invocation *invocation, int argc, char **argv)
{
    *invocation = (struct invocation){
        .arguments = allocated(calloc((size_t)argc + 2, sizeof *invocation->arguments)),
        .flags = allocated(calloc((size_t)argc + 1, sizeof *invocation->flags)),
    };
    char **words = argv + (argc > 0);
    enum status status = choose_command(invocation, words);
    const struct command *command = invocation->command;
    if (!command)
        return status;

    size_t name_words = strchr(command->name, ' ') ? 2 : 1;
    for (bool flags_ended = false; status == STATUS_DONE && *words && !invocation->program;
         words++) {
        if (!flags_ended && strcmp(*words, "--") == 0) {
            flags_ended = true;
            invocation->program = command->takes_program ? words + 1 : NULL;
        } else if (!flags_ended && is_flag(*words)) {
            status = read_flag(invocation, &words);
        } else if (name_words > 0) {
            name_words--;
        } else {
            invocation->arguments[invocation->argument_count++] = *words;
        }
    }
    invocation->json = flag_value(invocation, "json") != NULL;
    return status == STATUS_DONE ? check_counts(invocation) : status;
}

void arguments_free(struct invocation *invocation)
{
    free(invocation->arguments);
    free(invocation->flags);
}
