#include "client/cli/schedule/cron/translate.h"

#include "client/cli/schedule/cron/shell_line.h"
#include "client/cli/schedule/program.h"
#include "client/cli/schedule/words.h"
#include "proto/reader.h"

/* Debian's two folders come first, and then those that Ubuntu and cronie add. */
#define CRON_PATH "/usr/bin:/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin"

static void set_text(json_t *object, const char *key, const char *text)
{
    allocated(json_object_set_new(object, key, json_string(text)) == 0 ? object : NULL);
}

json_t *translate_first_variables(void)
{
    return allocated(json_pack("{ssss}", "SHELL", COMMAND_SHELL_PATH, "PATH", CRON_PATH));
}

/* The minutes that a value of RANDOM_DELAY stands for. Cronie ignores more than a day. */
static int32_t delay_of(struct text value, enum cron_dialect dialect)
{
    int32_t minutes;
    return cron_takes_cronies(dialect) && read_number(&value, 1, 9, &minutes) && minutes <= 24 * 60
               ? minutes
               : 0;
}

bool translate_variable(const char *name, const char *value, enum cron_dialect dialect,
                        struct buffer *notes)
{
    if (dialect == CRON_BUSYBOX ? !words_have(WORDS("MAILTO", "PATH", "SHELL"), text_of(name))
                                : strcmp(name, "LOGNAME") == 0) {
        buffer_printf(notes, "%s is left out, as cron does not let a crontab set it.\n", name);
        return false;
    }
    if (strcmp(name, "MAILTO") == 0 && value[0])
        buffer_printf(notes, "MAILTO became on-failure: mail goes out when a run fails, not "
                             "whenever it prints.\n");
    if (strcmp(name, "MAILTO") == 0 && (value[0] == '-' || strstr(value, ",-")))
        buffer_printf(notes, "An address that starts with '-' gets no mail.\n");
    if (strcmp(name, "CRON_TZ") == 0)
        buffer_printf(notes,
                      dialect == CRON_DEBIAN
                          ? "Debian's cron ignores CRON_TZ. To obey it, add tz.\n"
                          : "CRON_TZ became tz. Debian's cron ignores it, and others obey it.\n");
    if (strcmp(name, "TZ") == 0)
        buffer_printf(notes, "As in Debian's cron, TZ reaches the commands and does not move the "
                             "schedules. For that, add tz.\n");
    if (strcmp(name, "RANDOM_DELAY") == 0)
        buffer_printf(notes, delay_of(text_of(value), dialect) > 0
                                 ? "RANDOM_DELAY became jitter, as in cronie.\n"
                                 : "This RANDOM_DELAY delays nothing. For that, add jitter.\n");
    return true;
}

/* NULL if it is not set, or empty. */
static const char *value_of(json_t *variables, const char *name)
{
    const char *value = json_string_value(json_object_get(variables, name));
    return value && value[0] ? value : NULL;
}

static void set_alert(json_t *timer, json_t *variables)
{
    AUTO(buffer) line = {0};
    buffer_add(&line, TEXT("mail -s \"$TIMERD_NAME failed\""));
    if (value_of(variables, "MAILFROM")) {
        buffer_add(&line, TEXT(" -r "));
        add_shell_word(&line, text_of(value_of(variables, "MAILFROM")));
    }
    const size_t unaddressed = line.length;
    for (struct text rest = text_of(value_of(variables, "MAILTO")); rest.bytes;) {
        const struct text address = crontab_trimmed(read_part(&rest, ','));
        if (address.length > 0 && address.bytes[0] != '-')
            buffer_add_byte(&line, ' ');
        add_shell_word(&line, address);
    }
    if (line.length > unaddressed)
        set_text(timer, "on-failure", string_of(&line));
}

static bool has_same_words(struct text a, struct text b)
{
    while (a.length > 0 || b.length > 0)
        if (!text_equal(crontab_read_word(&a), crontab_read_word(&b)))
            return false;
    return true;
}

static void set_schedule(json_t *timer, struct crontab_job *job, json_t *variables,
                         enum cron_dialect dialect, struct buffer *notes)
{
    if (job->is_at_boot) {
        buffer_printf(notes, "@reboot became boot, which first runs after the next boot.\n");
        set_text(timer, "boot", "0s");
        return;
    }
    if (job->written.bytes[0] != '@' &&
        !has_same_words(job->written, buffer_text(&job->schedule.expression)))
        buffer_printf(notes, "The crontab has \"%.*s\", which cron runs as written here.\n",
                      TEXT_ARGS(job->written));
    set_text(timer, "cron", string_of(&job->schedule.expression));
    if (value_of(variables, "CRON_TZ") && dialect != CRON_DEBIAN)
        set_text(timer, "tz", value_of(variables, "CRON_TZ"));
    const int32_t minutes = job->schedule.random_minutes +
                            delay_of(text_of(value_of(variables, "RANDOM_DELAY")), dialect);
    if (minutes == 0)
        return;
    /* Cronie draws its delays once, and not for each run. */
    set_text(timer, "jitter", phrase_of("%dm", minutes).text);
    set_text(timer, "fixed-jitter", "true");
}

/* A condition is run by /bin/sh, so another shell's must have nothing that they read apart. */
static bool suits_condition(const char *shell, struct text test)
{
    if (!shell)
        return true;
    for (const char *odd = "$`={"; *odd; odd++)
        if (text_has_byte(test, *odd))
            return false;
    return words_have(WORDS("/bin/bash", "/usr/bin/bash"), text_of(shell));
}

static void set_command(json_t *timer, struct text line, const char *shell, struct buffer *notes)
{
    struct text test;
    struct text command;
    if (shell && strcmp(shell, COMMAND_SHELL_PATH) == 0)
        shell = NULL;
    if (shell_line_split_condition(line, &test, &command) && suits_condition(shell, test)) {
        buffer_printf(notes, "The test became only-if, so a run that it stops is no failure.\n");
        json_object_set_new(timer, "only-if", allocated(json_stringn(test.bytes, test.length)));
        line = command;
    }
    json_t *text = allocated(json_stringn(line.bytes, line.length));
    json_object_set_new(timer, shell ? "command" : "shell",
                        shell ? allocated(json_pack("[sso]", shell, "-c", text)) : text);
}

json_t *translate_job(struct crontab_job *job, json_t *variables, enum cron_dialect dialect,
                      struct buffer *notes)
{
    json_t *timer = allocated(json_object());
    set_schedule(timer, job, variables, dialect, notes);
    set_command(timer, buffer_text(&job->command), value_of(variables, "SHELL"), notes);
    if (job->input.length > 0)
        set_text(timer, "stdin", string_of(&job->input));
    set_text(timer, "chdir", value_of(variables, "HOME") ? value_of(variables, "HOME") : "~");
    /* A boot is always noticed late. Cron catches up on five minutes, as skip does. */
    set_text(timer, "missed", job->is_at_boot ? "coalesce" : "skip");
    set_text(timer, "overlap", "8");
    set_alert(timer, variables);
    json_object_set_new(timer, "env", allocated(json_copy(variables)));
    return timer;
}

/* Moves `key` from all the objects to `shared`, if they agree on its value. */
static void share(json_t *objects, const char *key, json_t *shared)
{
    json_t *value = json_object_get(json_array_get(objects, 0), key);
    size_t index;
    json_t *object;
    json_array_foreach (objects, index, object)
        if (!json_equal(json_object_get(object, key), value))
            return;
    json_object_set(shared, key, value);
    json_array_foreach (objects, index, object)
        json_object_del(object, key);
}

json_t *translate_take_defaults(json_t *timers)
{
    json_t *defaults = allocated(json_object());
    json_auto_t *environments = allocated(json_array());
    json_auto_t *dated = allocated(json_array());
    size_t index;
    json_t *timer;
    json_array_foreach (timers, index, timer) {
        json_array_append(environments, json_object_get(timer, "env"));
        if (json_object_get(timer, "cron"))
            json_array_append(dated, timer);
    }
    for (const char *const *key = WORDS("tz", "missed"); *key; key++)
        share(dated, *key, defaults);
    for (const char *const *key = WORDS("chdir", "overlap", "on-failure"); *key; key++)
        share(timers, *key, defaults);

    json_auto_t *shared = allocated(json_object());
    json_auto_t *first = json_copy(json_array_get(environments, 0));
    for (void *at = json_object_iter(first); at; at = json_object_iter_next(first, at))
        share(environments, json_object_iter_key(at), shared);
    if (json_object_size(shared) > 0)
        json_object_set(defaults, "env", shared);
    json_array_foreach (timers, index, timer)
        if (json_object_size(json_object_get(timer, "env")) == 0)
            json_object_del(timer, "env");
    return defaults;
}
