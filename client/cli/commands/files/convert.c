/* timerctl convert: a crontab as a schedule file. Nothing is printed unless all of it is good, so
 * that a pipe into apply never gets half a file. */
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/schedule/cron/naming.h"
#include "client/cli/schedule/cron/translate.h"
#include "client/cli/schedule/file/yaml_print.h"
#include "client/cli/schedule/kind.h"
#include "client/cli/schedule/startable.h"
#include "client/cli/text/input.h"
#include "proto/name.h"
#include "proto/reader.h"

enum {
    MOST_PROBLEMS = 10
};

struct conversion {
    bool has_user_column;
    const char *wanted_user; /* from --for */
    json_t *variables;       /* those in force */
    json_t *users;           /* a key for each that the user column names */
    json_t *timers;          /* by name, in the crontab's order */
    json_t *comments;        /* by name: the lines that stand before that timer */
    struct buffer pending;   /* the comments since the last timer, each ended by a newline */
};

static void add_notes(struct conversion *conversion, struct buffer *notes)
{
    for (struct text rest = buffer_text(notes); rest.length > 0;) {
        const struct text note = read_part(&rest, '\n');
        buffer_printf(&conversion->pending, " timerd: %.*s\n", TEXT_ARGS(note));
    }
    buffer_free(notes);
}

static void take_variable(struct conversion *conversion, struct text name, struct text value)
{
    struct buffer notes = {0};
    char *key = allocated(strndup(name.bytes, name.length));
    json_t *text = allocated(json_stringn(value.bytes, value.length));
    if (translate_variable(key, json_string_value(text), &notes))
        json_object_set(conversion->variables, key, text);
    add_notes(conversion, &notes);
    json_decref(text);
    free(key);
}

/* Users such as "mail" and "sync" share their names with programs. */
static bool starts_with_user(const struct conversion *conversion, struct text command,
                             struct phrase *word)
{
    *word = phrase_of("%.*s", TEXT_ARGS(command));
    word->text[strcspn(word->text, " \t")] = '\0';
    crontab_read_word(&command);
    const char *path = json_string_value(json_object_get(conversion->variables, "PATH"));
    return command.length > 0 && !text_has_byte(TEXT("-<>|&;#"), read_peek(command)) &&
           !strchr(word->text, '/') && getpwnam(word->text) &&
           !startable_is_on_path(word->text, path, "/");
}

static void add_timer(struct conversion *conversion, struct crontab_job *job, uint64_t number)
{
    struct buffer notes = {0};
    json_t *timer = translate_job(job, conversion->variables, &notes);
    add_notes(conversion, &notes);
    if (!timer) {
        complain("warning: line %" PRIu64 " is left out: cron would never run it", number);
        return;
    }
    const struct phrase stem = naming_of_job(job);
    struct phrase name = stem;
    for (unsigned copy = 2; json_object_get(conversion->timers, name.text); copy++)
        name = phrase_of("%s-%u", stem.text, copy);
    json_object_set_new(conversion->timers, name.text, timer);
    json_object_set_new(conversion->comments, name.text,
                        allocated(json_string(string_of(&conversion->pending))));
    conversion->pending.length = 0;
}

static bool take_job(struct conversion *conversion, struct crontab_job *job, uint64_t number,
                     struct fault *fault)
{
    struct phrase user = phrase_of("%.*s", TEXT_ARGS(job->user.bytes ? job->user : TEXT("")));
    if (!conversion->has_user_column && starts_with_user(conversion, job->rest, &user))
        return REFUSE_VALUE(fault,
                            "'%s' is a user, not a program: add --user-column. If it is a "
                            "program after all, write its path",
                            user.text);
    if (conversion->has_user_column)
        json_object_set_new_nocheck(conversion->users, user.text, json_true());
    if (!conversion->has_user_column || !conversion->wanted_user ||
        strcmp(user.text, conversion->wanted_user) == 0)
        add_timer(conversion, job, number);
    else
        buffer_printf(&conversion->pending, " timerd: Left out, as it is for %.*s: %.*s %.*s\n",
                      TEXT_ARGS(job->user), TEXT_ARGS(job->written), TEXT_ARGS(job->rest));
    return true;
}

static bool is_text(struct text line)
{
    while (read_peek(line) && utf8_length(line.bytes, line.length) > 0)
        read_bytes(&line, utf8_length(line.bytes, line.length));
    return line.length == 0;
}

static bool take_line(struct conversion *conversion, struct text line, uint64_t number,
                      struct fault *fault)
{
    struct text rest = crontab_trimmed(line);
    struct text name;
    struct text value;
    if (read_byte(&rest, '#')) {
        for (struct text part = rest; part.bytes;)
            add_repaired(&conversion->pending, read_part(&part, '\0'));
        buffer_add_byte(&conversion->pending, '\n');
        return true;
    }
    if (!is_text(line))
        return REFUSE_VALUE(fault, "it is not UTF-8 text, which a schedule file must be; recode "
                                   "the crontab with iconv");
    if (crontab_read_variable(line, &name, &value)) {
        take_variable(conversion, name, value);
        return true;
    }
    struct crontab_job job = {0};
    const bool is_taken = crontab_read_job(line, conversion->has_user_column, &job, fault) &&
                          take_job(conversion, &job, number, fault);
    crontab_free_job(&job);
    return is_taken;
}

static enum status take_file(struct conversion *conversion, struct text rest)
{
    int problems = 0;
    for (uint64_t number = 1; rest.bytes && problems < MOST_PROBLEMS; number++) {
        struct text line = read_part(&rest, '\n');
        struct fault fault = {.message = "it is longer than 64 KiB"};
        while (line.length > 0 && line.bytes[line.length - 1] == '\r')
            line.length--;
        if (text_trimmed(line).length == 0 ||
            (line.length <= LIMIT_PAYLOAD_BYTES && take_line(conversion, line, number, &fault)))
            continue;
        complain("line %" PRIu64 ": %s", number, fault.message);
        problems++;
    }
    return problems > 0 ? STATUS_REFUSED : STATUS_DONE;
}

/* Leaves in `wanted_user` whose timers these are, if the crontab or --for says. */
static enum status settle_user(struct conversion *conversion)
{
    json_t *users = conversion->users;
    struct buffer names = {0};
    for (void *at = json_object_iter(users); at; at = json_object_iter_next(users, at))
        buffer_printf(&names, "%s%s", names.length ? ", " : "", json_object_iter_key(at));
    enum status status = STATUS_DONE;
    if (!conversion->wanted_user && json_object_size(users) > 1)
        status = FAIL(STATUS_REFUSED,
                      "this crontab has jobs for %s, and a schedule file is for one user: choose "
                      "with --for USER",
                      string_of(&names));
    else if (!conversion->wanted_user)
        conversion->wanted_user = json_object_iter_key(json_object_iter(users));
    else if (names.length > 0 && !json_object_get(users, conversion->wanted_user))
        status = FAIL(STATUS_REFUSED, "this crontab has no job for %s, only for %s",
                      conversion->wanted_user, string_of(&names));
    if (status == STATUS_DONE && conversion->wanted_user && !getpwnam(conversion->wanted_user))
        complain("warning: this machine has no user '%s'", conversion->wanted_user);
    buffer_free(&names);
    return status;
}

static void print_comments(int indent, const char *lines)
{
    for (struct text rest = text_of(lines); rest.length > 0;)
        yaml_print_comment(indent, read_part(&rest, '\n'));
}

static void print_setting(const char *key, const char *text)
{
    json_t *value = text ? json_string(text) : NULL;
    if (value)
        yaml_print_member(0, key, value);
    json_decref(value);
}

static void print_file(struct conversion *conversion, const char *group)
{
    json_t *list = allocated(json_array());
    const char *name;
    json_t *timer;
    json_object_foreach (conversion->timers, name, timer)
        json_array_append(list, timer);
    json_t *defaults = translate_take_defaults(list);
    print_comments(
        0, " Converted from a crontab. Unlike in cron, a job never overlaps its own last run, and\n"
           " its output is not mailed: 'timerctl runs NAME --output' shows it. Commands also get\n"
           " the runner's environment, and not that of PAM. As in cron, dates that pass while the\n"
           " machine is off are dropped: remove 'missed' and 'grace' to run once afterwards.\n");
    print_setting("group", group);
    print_setting("user", conversion->wanted_user);
    if (json_object_size(defaults) > 0)
        yaml_print_member(0, "defaults", defaults);
    say("timers:%s", json_array_size(list) > 0 ? "" : " {}");
    json_object_foreach (conversion->timers, name, timer) {
        if (timer != json_array_get(list, 0))
            print_text(TEXT(""));
        print_comments(2, json_string_value(json_object_get(conversion->comments, name)));
        yaml_print_member(2, name, timer);
    }
    print_comments(2, string_of(&conversion->pending));
    json_decref(defaults);
    json_decref(list);
}

static bool is_system_crontab(const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    const bool is_system = real && (strncmp(real, "/etc/", strlen("/etc/")) == 0 ||
                                    strncmp(path, "/etc/", strlen("/etc/")) == 0);
    free(real);
    return is_system;
}

static enum status perform_convert(const struct invocation *invocation, struct link *link)
{
    (void)link;
    const char *path = invocation->arguments[0];
    const char *group = flag_value(invocation, "group");
    const char *user = flag_value(invocation, "for");
    struct fault fault = {.message = "it has a '/'"};
    if (group && (strchr(group, '/') || !name_check(text_of(group), &fault)))
        return MISUSED(invocation, "--group: %s", fault.message);
    if (user && !name_check(text_of(user), &fault))
        return MISUSED(invocation, "--for takes a user's name");

    struct buffer file = {0};
    struct conversion conversion = {
        .has_user_column = flag_value(invocation, "user-column") || is_system_crontab(path),
        .wanted_user = user,
        .variables = translate_first_variables(),
        .users = allocated(json_object()),
        .timers = allocated(json_object()),
        .comments = allocated(json_object()),
    };
    enum status status = input_read(path, &file);
    if (status == STATUS_DONE && !kind_check(buffer_text(&file), input_name(path), KIND_CRONTAB))
        status = STATUS_REFUSED;
    if (status == STATUS_DONE && file.length == 0)
        complain("warning: %s is empty, so the file has no timers", input_name(path));
    if (status == STATUS_DONE)
        status = take_file(&conversion, buffer_text(&file));
    if (status == STATUS_DONE)
        status = settle_user(&conversion);
    if (status == STATUS_DONE)
        print_file(&conversion, group);
    json_decref(conversion.variables);
    json_decref(conversion.users);
    json_decref(conversion.timers);
    json_decref(conversion.comments);
    buffer_free(&conversion.pending);
    buffer_free(&file);
    return status;
}

const struct command convert_command = {
    .name = "convert",
    .usage = "[CRONTAB|-] [--group GROUP] [--user-column] [--for USER]",
    .summary = "Print a crontab as a schedule file",
    .details = WORDS("It needs no daemon, and changes nothing. The file does what cron would, and "
                     "a comment notes",
                     "each difference. With no CRONTAB, or '-', it reads standard input."),
    .examples = WORDS("crontab -l | timerctl convert | timerctl apply -",
                      "timerctl convert /etc/cron.d/certbot --group certbot > certbot.yaml"),
    .flags = FLAGS(FLAG("group", "GROUP", "put the timers in this group, as --prune needs",
                        .kind = VALUE_GROUP),
                   FLAG("user-column", NULL, "each line names a user, as in files under /etc"),
                   FLAG("for", "USER", "take only this user's lines")),
    ARGUMENTS(0, 1, VALUE_FILE),
    .perform = perform_convert,
};
