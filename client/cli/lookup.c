#include "client/cli/lookup.h"

#include <ctype.h>

#include "client/cli/commands/table.h"
#include "client/cli/help.h"
#include "client/cli/timer_flags.h"

bool lookup_is_flag(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && word[1] != '.' && !isdigit((uint8_t)word[1]);
}

/* Of a short flag, which may have its number joined to it, as in "-n5"; else NULL. */
static const char *long_form_of(const char *word)
{
    if (word[1] == 'n' && word[2 + strspn(word + 2, "0123456789")] == '\0')
        return "count";
    return strcmp(word, "-h") == 0 ? "help" : strcmp(word, "-f") == 0 ? "follow" : NULL;
}

const char *lookup_joined_value(const char *word)
{
    if (long_form_of(word))
        return word[2] ? word + 2 : NULL;
    return strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
}

/* The name in "--name=value", with the protocol's spelling ("if_exists") accepted too. */
static struct phrase flag_name(const char *word)
{
    if (long_form_of(word))
        return phrase_of("%s", long_form_of(word));
    word += word[1] == '-' ? 2 : 1;
    return phrase_respelled(phrase_of("%.*s", (int)strcspn(word, "="), word).text, '_', '-');
}

const struct flag *lookup_flag(const struct command *command, const char *word)
{
    if (word[1] != '-' && !long_form_of(word))
        return NULL;
    const struct phrase name = flag_name(word);
    const struct flag *flag = command_find_flag(&global_options, text_of(name.text));
    for (size_t i = 0; !flag && commands[i]; i++) {
        if (command && command != commands[i])
            continue;
        flag = commands[i]->takes_timer_params ? timer_flags_find(name.text) : NULL;
        flag = flag ? flag : command_find_flag(commands[i], text_of(name.text));
    }
    return flag;
}

enum status lookup_refuse_flag(const struct command *command, const char *word)
{
    const struct phrase name = flag_name(word);
    struct suggestion suggestion = {.typed = text_of(name.text)};
    for (size_t i = 0; command_flag(command, i); i++)
        suggestion_offer(&suggestion, command_flag(command, i)->name);
    for (size_t i = 0; command_flag(&global_options, i); i++)
        suggestion_offer(&suggestion, command_flag(&global_options, i)->name);
    const int length = (int)strcspn(word, "=");
    if (command && strstr(command->usage, "PATTERN") && strcmp(word, "--all") == 0)
        complain("%s has no option '--all'; the pattern '*' stands for all timers", command->name);
    else if (suggestion.best && !long_form_of(word))
        complain("unknown option '%.*s'; did you mean '--%s'?", length, word, suggestion.best);
    else if (command)
        complain("%s has no option '%.*s'", command->name, length, word);
    else
        complain("unknown option '%.*s'", length, word);
    command_hint(command);
    return STATUS_USAGE;
}

/* What can be told before the command is known. */
struct outline {
    const char *words[3];     /* the first that are neither flags nor their values */
    const char *unknown_flag; /* the first, if it stands before them all */
    const char *after_user;   /* the word that follows --user */
    bool help;
    bool version;
};

static struct outline outline_of(char **words)
{
    struct outline outline = {0};
    for (size_t count = 0; *words && strcmp(*words, "--") != 0; words++) {
        const struct flag *flag = lookup_is_flag(*words) ? lookup_flag(NULL, *words) : NULL;
        if (flag) {
            outline.help |= strcmp(flag->name, "help") == 0;
            outline.version |= strcmp(flag->name, "version") == 0;
            if (strcmp(flag->name, "user") == 0)
                outline.after_user = words[1];
            words += flag->value && !lookup_joined_value(*words) && words[1];
        } else if (!lookup_is_flag(*words) && count < COUNT_OF(outline.words)) {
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
        {"ls", "list"},           {"rm", "cancel"},     {"remove", "cancel"},
        {"delete", "cancel"},     {"stop", "kill"},     {"add", "set"},
        {"create", "set"},        {"start", "set"},     {"show", "get"},
        {"info", "get"},          {"snooze", "shift"},  {"stats", "status"},
        {"history", "runs"},      {"fire", "trigger"},  {"unpause", "resume"},
        {"abort", "kill"},        {"logs", "runs"},     {"jobs", "ps"},
        {"exec", "run"},          {"enable", "resume"}, {"disable", "pause"},
        {"update", "edit"},       {"health", "check"},  {"version", "--version"},
        {"queues", "queue list"},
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
        if (family && !command_is_in(commands[i], family))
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
    if (!family && strcmp(word, "stop") == 0)
        hint("'kill' ends the run in progress, 'pause' holds the schedule, and 'cancel' removes "
             "it.");
    hint("'timerctl %s--help' lists the commands.", lead.text);
    return STATUS_USAGE;
}

static enum status refuse_no_command(const char *family)
{
    AUTO(buffer) names = {0};
    for (size_t i = 0; family && commands[i]; i++)
        if (command_is_in(commands[i], family))
            buffer_printf(&names, "%s%s", names.length ? "," : "",
                          commands[i]->name + strlen(family));
    if (family) {
        complain("%s needs one of:%s", family, string_of(&names));
    } else {
        complain("a command is needed, such as 'timerctl set tea 3m' or 'timerctl list'");
        command_hint(NULL);
    }
    return STATUS_USAGE;
}

enum status lookup_refuse_user(const char *name)
{
    complain("--user chooses your own daemon, and takes no name");
    hint("For the timers of %s, use --namespace user:%s.", name, name);
    return STATUS_USAGE;
}

enum status lookup_command(struct invocation *invocation, char **words)
{
    const struct outline outline = outline_of(words);
    const char *family = outline.words[0] && is_family(outline.words[0]) ? outline.words[0] : NULL;
    const char *word = outline.words[family ? 1 : 0];
    const struct command *command =
        word ? command_find(family ? phrase_of("%s %s", family, word).text : word) : NULL;
    if (outline.version)
        say("timerctl " TIMERD_VERSION);
    else if (outline.unknown_flag && !command)
        return lookup_refuse_flag(NULL, outline.unknown_flag);
    else if (word && !command && word == outline.after_user && outline.words[1] &&
             (command_find(outline.words[1]) || is_family(outline.words[1])))
        return lookup_refuse_user(word);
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
