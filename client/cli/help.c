#include "client/cli/help.h"

#include "client/cli/commands/table.h"
#include "client/cli/timer_flags.h"

enum {
    HELP_COLUMNS = 80
};

static void print_lines(const char *indent, const char *const *lines)
{
    for (; lines && *lines; lines++)
        say("%s%s", indent, *lines);
}

/* Goes on after what `line` holds, and starts each further line with `indent` spaces. */
static void add_words(struct buffer *line, int indent, const char *words)
{
    while (*(words += strspn(words, " "))) {
        const size_t length = strcspn(words, " ");
        if (line->length + 1 + length > HELP_COLUMNS && line->length > (size_t)indent) {
            print_line(line);
            buffer_printf(line, "%*s", indent, "");
        }
        buffer_printf(line, "%s%.*s", line->length > (size_t)indent ? " " : "", (int)length, words);
        words += length;
    }
}

static void print_paragraph(const char *const *parts)
{
    AUTO(buffer) line = {0};
    print_line(&line);
    for (; *parts; parts++)
        add_words(&line, 0, *parts);
    print_line(&line);
}

/* A term, and beside it what it means. */
static void print_entry(int width, const char *term, const char *meaning)
{
    AUTO(buffer) line = {0};
    buffer_printf(&line, "  %-*s  ", width, term);
    add_words(&line, (int)line.length, meaning);
    print_line(&line);
}

static struct phrase term_of(const struct flag *flag)
{
    return phrase_of("--%s %s", flag->name, flag->value ? flag->value : "");
}

/* Prints those flags whose heading is `group`, which is NULL for most. */
static void print_flags(const char *heading, const struct command *command, const char *group)
{
    int width = 0;
    const struct flag *flag;
    for (size_t i = 0; (flag = command_flag(command, i)); i++)
        if (text_equal(text_of(flag->heading), text_of(group)) &&
            (int)strlen(term_of(flag).text) > width)
            width = (int)strlen(term_of(flag).text);
    if (width > 0)
        print_heading(heading, true);
    for (size_t i = 0; (flag = command_flag(command, i)); i++) {
        struct phrase help = phrase_of("%s", flag->help);
        for (const char *const *choice = flag->choices; choice && *choice; choice++)
            help = phrase_of("%s%s%s", help.text, choice == flag->choices ? ": " : ", ", *choice);
        if (text_equal(text_of(flag->heading), text_of(group)))
            print_entry(width, term_of(flag).text, help.text);
    }
}

static void print_commands(const char *family)
{
    int width = 0;
    for (size_t i = 0; commands[i]; i++)
        if ((int)strlen(commands[i]->name) > width)
            width = (int)strlen(commands[i]->name);
    if (family)
        print_heading("Commands:", true);
    for (size_t i = 0; commands[i]; i++) {
        if (!family && commands[i]->heading)
            print_heading(commands[i]->heading, true);
        if (!family || command_is_in(commands[i], family))
            print_entry(width, commands[i]->name, commands[i]->summary);
    }
}

void help_overview(const char *family)
{
    say("Usage: timerctl %s%sCOMMAND [ARGUMENT]... [OPTION]...", family ? family : "",
        family ? " " : "");
    if (!family)
        say("Set, watch and run the named timers that timerd keeps.");

    print_commands(family);
    print_flags("Options:", &global_options, NULL);

    print_heading("Examples:", true);
    for (size_t i = 0; family && commands[i]; i++)
        if (command_is_in(commands[i], family))
            say("  %s", commands[i]->examples[0]);
    if (family)
        return;
    print_lines("  ", WORDS("timerctl set tea 3m --wait",
                            "timerctl set backup --cron '0 3 * * *' -- ./backup.sh",
                            "timerctl runs backup --output", "timerctl set --help"));
    print_heading("Exit status:", true);
    print_lines("  ", WORDS("0 done          3 no such timer           6    the name is taken",
                            "1 refused       4 cancelled or expired    7    done, but not saved",
                            "2 wrong usage   5 no daemon               124  timed out"));
}

void help_command(const struct command *command)
{
    say("%s", command_usage(command).text);
    say("%s.", command->summary);
    if (command->details)
        print_paragraph(command->details);
    for (size_t i = 0; i < COUNT_OF(timer_flags_headings); i++)
        print_flags(timer_flags_headings[i], command, timer_flags_headings[i]);
    print_flags("Options:", command, NULL);
    print_flags("Options of every command:", &global_options, NULL);
    if (command->examples)
        print_heading("Examples:", true);
    print_lines("  ", command->examples);
}
