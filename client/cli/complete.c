#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/cli/commands/table.h"
#include "client/cli/complete.h"
#include "client/cli/lookup.h"

/* Enough to choose from, and few enough to come at once from among millions. */
#define MOST_NAMES 1000
#define PATIENCE (2 * SECOND)

/* What the finished words say. */
struct line {
    const struct command *command;
    struct phrase name; /* of the command, as far as it goes */
    size_t argument_count;
    const struct flag *awaits_value;
    bool flags_ended;
    size_t program_start; /* 0 if there is none */
    struct invocation globals;
};

/* The word being typed: `lead` is its "--flag=", if it has one, and `start` the rest. */
struct partial {
    struct text lead;
    const char *start;
};

static bool offer(struct partial partial, const char *word, const char *description)
{
    if (strncmp(word, partial.start, strlen(partial.start)) != 0)
        return false;
    AUTO(buffer) line = {0};
    add_visible(&line, partial.lead);
    add_visible(&line, text_of(word));
    buffer_add_byte(&line, '\t');
    add_visible(&line, text_of(description));
    print_line(&line);
    return true;
}

static void offer_flags(struct partial partial, const struct command *command, const char *dashes)
{
    const struct flag *flag;
    for (size_t i = 0; (flag = command_flag(command, i)); i++)
        offer(partial, phrase_of("%s%s", dashes, flag->name).text, flag->help);
}

/* `family` is "" for the first word. */
static void offer_commands(struct partial partial, const char *family)
{
    struct phrase previous = {""};
    for (size_t i = 0; commands[i]; i++) {
        if (*family && !command_is_in(commands[i], family))
            continue;
        const char *rest = commands[i]->name + (*family ? strlen(family) + 1 : 0);
        struct phrase word = phrase_of("%s", rest);
        word.text[strcspn(word.text, " ")] = '\0';
        if (strcmp(word.text, previous.text) != 0)
            offer(partial, word.text,
                  strchr(rest, ' ') ? phrase_of("Commands on %ss", word.text).text
                                    : commands[i]->summary);
        previous = word;
    }
}

static void offer_zones(struct partial partial)
{
    offer(partial, "UTC", "");
    AUTO_STRING *path = string_printf("%s/zone.tab", zone_folder());
    FILE *table = fopen(path, "re");
    if (!table)
        return;
    struct phrase zone;
    for (char row[512]; fgets(row, sizeof row, table);)
        if (row[0] != '#' && sscanf(row, "%*s %*s %255s", zone.text) == 1)
            offer(partial, zone.text, "");
    fclose(table);
}

static void offer_fleets(struct partial partial)
{
    glob_t found = {0};
    glob(FLEET_SOCKET_FOLDER "*.sock", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        *strrchr(found.gl_pathv[i], '.') = '\0';
        offer(partial, found.gl_pathv[i] + strlen(FLEET_SOCKET_FOLDER), "");
    }
    globfree(&found);
}

/* Where the daemon lists each kind of name. */
static const struct source {
    const char *method;
    const char *key;
} sources[] = {
    [VALUE_TIMER] = {"timer.list", "timers"},     [VALUE_GROUP] = {"group.list", "groups"},
    [VALUE_CLOCK] = {"clock.list", "clocks"},     [VALUE_QUEUE] = {"queue.list", "queues"},
    [VALUE_METHOD] = {"rpc.discover", "methods"},
};

static void offer_names(struct partial partial, const struct line *line, enum value_kind kind)
{
    struct link link;
    if (link_start(&link, flag_link_choice(&line->globals)) != STATUS_DONE)
        return;
    link.deadline = moment_on(CLOCK_MONOTONIC) + PATIENCE;
    const struct source *source = &sources[kind];
    const char *filters =
        OBJECT(STRING(kind == VALUE_TIMER ? "match" : NULL, phrase_of("%s*", partial.start).text),
               INTEGER(kind == VALUE_TIMER ? "limit" : NULL, MOST_NAMES));
    size_t count = 0;
    FOR_EACH_LISTED (item, &link, source->method, source->key, filters) {
        const struct phrase name = field_phrase(item, "name");
        if (name.text[0] != '-' || line->flags_ended || line->awaits_value)
            count += offer(partial, name.text,
                           kind == VALUE_TIMER ? describe_state(item).text
                                               : field_phrase(item, "summary").text);
        if (count == MOST_NAMES || moment_on(CLOCK_MONOTONIC) >= link.deadline)
            break;
    }
    link_end(&link);
}

static void complete_value(struct partial partial, const struct line *line, enum value_kind kind)
{
    say("%s", kind == VALUE_FILE ? "files" : kind == VALUE_FOLDER ? "folders" : "words");
    const struct flag *flag = line->awaits_value;
    for (const char *const *choice = flag ? flag->choices : NULL; choice && *choice; choice++)
        offer(partial, *choice, "");
    if (kind == VALUE_ZONE)
        offer_zones(partial);
    else if (kind == VALUE_FLEET)
        offer_fleets(partial);
    else if (flag && !flag->choices && strcmp(flag->name, "unset") == 0)
        offer_flags(partial, line->command, "");
    else if ((size_t)kind < COUNT_OF(sources) && sources[kind].method)
        offer_names(partial, line, kind);
}

/* The command's own flag, or one that all have; else NULL. */
static const struct flag *flag_in(const struct command *command, const char *word)
{
    return lookup_flag(command ? command : &global_options, word);
}

static void read_word(struct line *line, const char *word)
{
    if (line->command) {
        line->argument_count++;
    } else if (line->name.text[0] || strcmp(word, "help") != 0) {
        line->name = phrase_of("%s%s%s", line->name.text, line->name.text[0] ? " " : "", word);
        line->command = command_find(line->name.text);
    }
}

static void read_line(struct line *line, char *const *words, size_t count)
{
    for (size_t i = 0; i < count && line->program_start == 0; i++) {
        const char *word = words[i];
        const struct flag *flag = line->awaits_value;
        const char *value = word;
        line->awaits_value = NULL;
        if (!flag && !line->flags_ended && strcmp(word, "--") == 0) {
            line->flags_ended = true;
            line->program_start = line->command && line->command->takes_program ? i + 2 : 0;
        } else if (!flag && !line->flags_ended && lookup_is_flag(word)) {
            flag = flag_in(line->command, word);
            value = lookup_joined_value(word) ? lookup_joined_value(word) : "";
            line->awaits_value = flag && flag->value && !lookup_joined_value(word) ? flag : NULL;
        } else if (!flag) {
            read_word(line, word);
        }
        if (flag && !line->awaits_value)
            line->globals.flags[line->globals.flag_count++] = (struct given_flag){flag, value};
    }
}

static void complete(struct line *line, const char *word)
{
    const struct command *command = line->command;
    const bool is_flag = !line->awaits_value && !line->flags_ended && word[0] == '-';
    const char *equals = is_flag ? strchr(word, '=') : NULL;
    struct partial partial = {TEXT(""), word};
    if (equals) {
        line->awaits_value = flag_in(command, word);
        partial = (struct partial){{word, (size_t)(equals + 1 - word)}, equals + 1};
    }

    if (line->program_start) {
        say("program %zu", line->program_start);
    } else if (line->awaits_value) {
        complete_value(partial, line, line->awaits_value->kind);
    } else if (is_flag) {
        say("words");
        offer_flags(partial, command, "--");
        offer_flags(partial, &global_options, "--");
    } else if (!command) {
        say("words");
        offer_commands(partial, line->name.text);
    } else {
        const bool fits = line->argument_count == 0 || command->max_arguments == ANY_NUMBER;
        complete_value(partial, line,
                       fits && command->max_arguments ? command->argument_kind : VALUE_OTHER);
    }
}

void complete_words(char *const *words)
{
    size_t finished = 0;
    while (words[finished + 1])
        finished++;
    struct line line = {
        .globals.flags = allocated(calloc(finished + 1, sizeof(struct given_flag))),
    };
    read_line(&line, words, finished);
    complete(&line, words[finished]);
    free(line.globals.flags);
}
