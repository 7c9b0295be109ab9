#include "client/cli/schedule/cron/conversion.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "client/cli/schedule/cron/naming.h"
#include "client/cli/schedule/cron/shell_line.h"
#include "client/cli/schedule/cron/translate.h"
#include "client/cli/schedule/file/definition.h"
#include "client/cli/schedule/file/yaml_print.h"
#include "client/cli/schedule/startable.h"
#include "proto/reader.h"

#define USER_NAME_BYTES "abcdefghijklmnopqrstuvwxyz0123456789_-"

enum {
    MOST_PROBLEMS = 10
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
    AUTO_STRING *key = allocated(strndup(name.bytes, name.length));
    json_auto_t *text = allocated(json_stringn(value.bytes, value.length));
    if (translate_variable(key, json_string_value(text), conversion->dialect, &notes))
        json_object_set(conversion->variables, key, text);
    add_notes(conversion, &notes);
}

static bool is_program(const struct conversion *conversion, struct text word)
{
    const char *path = json_string_value(json_object_get(conversion->variables, "PATH"));
    return text_has_byte(word, '/') || shell_line_is_builtin(word) || naming_is_wrapper(word) ||
           startable_is_on_path(phrase_of("%.*s", TEXT_ARGS(word)).text, path, "/");
}

/* The crontab may be another machine's, so a word that is no program here, before one that is,
 * counts too. Users such as "mail" and "sync" share their names with programs, and do not. */
static bool starts_with_user(const struct conversion *conversion, struct text command,
                             struct phrase *name)
{
    const struct text first = crontab_read_word(&command);
    *name = phrase_of("%.*s", TEXT_ARGS(first));
    if (command.length == 0 || text_has_byte(TEXT("-<>|&;#"), read_peek(command)) ||
        is_program(conversion, first))
        return false;
    return getpwnam(name->text) || (strspn(name->text, USER_NAME_BYTES) == first.length &&
                                    is_program(conversion, crontab_read_word(&command)));
}

static void add_timer(struct conversion *conversion, struct crontab_job *job, uint64_t number)
{
    struct buffer notes = {0};
    json_t *timer = translate_job(job, conversion->variables, conversion->dialect, &notes);
    add_notes(conversion, &notes);
    const struct phrase stem = naming_of_job(job);
    struct phrase name = stem;
    for (unsigned copy = 2; json_object_get(conversion->timers, name.text) ||
                            json_object_get(conversion->taken_names, name.text);
         copy++)
        name = phrase_of("%s-%u", stem.text, copy);
    json_object_set_new(conversion->timers, name.text, timer);
    json_object_set_new(conversion->lines, name.text, allocated(json_integer((json_int_t)number)));
    json_object_set_new(conversion->comments, name.text,
                        allocated(json_string(string_of(&conversion->pending))));
    conversion->pending.length = 0;
}

static bool take_job(struct conversion *conversion, struct crontab_job *job, uint64_t number,
                     struct fault *fault)
{
    struct phrase user = phrase_of("%.*s", TEXT_ARGS(job->user.bytes ? job->user : TEXT("")));
    const bool has_user = conversion->user_column == USER_COLUMN_PRESENT;
    if (conversion->user_column == USER_COLUMN_UNSAID &&
        starts_with_user(conversion, job->rest, &user))
        return REFUSE_VALUE(fault,
                            "'%s' seems to be a user, not a program: add --user-column. If it is a "
                            "program after all, add --no-user-column",
                            user.text);
    if (has_user)
        json_object_set_new_nocheck(conversion->users, user.text, json_true());
    if (!has_user || !conversion->wanted_user || strcmp(user.text, conversion->wanted_user) == 0)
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
    const bool is_taken =
        crontab_read_job(line, conversion->dialect, conversion->user_column == USER_COLUMN_PRESENT,
                         &job, fault) &&
        take_job(conversion, &job, number, fault);
    crontab_free_job(&job);
    return is_taken;
}

enum cron_dialect conversion_dialect(const struct invocation *invocation)
{
    enum cron_dialect dialect = CRON_DEBIAN;
    while (dialect < CRON_UNSAID && !text_equal(text_of(flag_value(invocation, "dialect")),
                                                text_of(cron_dialect_words[dialect])))
        dialect++;
    return dialect;
}

bool conversion_read(struct conversion *conversion, struct text crontab)
{
    conversion->variables = translate_first_variables();
    conversion->users = allocated(json_object());
    conversion->timers = allocated(json_object());
    conversion->lines = allocated(json_object());
    conversion->comments = allocated(json_object());
    int problems = 0;
    for (uint64_t number = 1; crontab.bytes && problems < MOST_PROBLEMS; number++) {
        struct text line = read_part(&crontab, '\n');
        struct fault fault = {.message = "it is longer than 64 KiB"};
        while (line.length > 0 && line.bytes[line.length - 1] == '\r')
            line.length--;
        if (text_trimmed(line).length == 0 ||
            (line.length <= LIMIT_PAYLOAD_BYTES && take_line(conversion, line, number, &fault)))
            continue;
        complain("line %" PRIu64 ": %s", number, fault.message);
        problems++;
    }
    return problems == 0;
}

void conversion_write_preface(struct buffer *out)
{
    yaml_print_comments(
        out, 0,
        " Converted from a crontab. Output is not mailed: 'timerctl output NAME' shows it.\n"
        " Commands also get the runner's environment, and not that of PAM.\n"
        " As in cron, a slow run does not hold up the next: remove 'overlap' to forbid that.\n"
        " As in cron, dates that pass while the machine is off are dropped: remove 'missed' to\n"
        " run once afterwards.\n");
}

void conversion_write_timer(const struct conversion *conversion, const char *name, int indent,
                            struct buffer *out)
{
    json_t *timer = json_object_get(conversion->timers, name);
    definition_spell_variables(timer);
    yaml_print_comments(out, indent,
                        json_string_value(json_object_get(conversion->comments, name)));
    yaml_print_member(out, indent, name, timer);
}
