#include "client/cli/schedule/program.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/common/describe.h"

bool program_is_given(const struct settings *settings)
{
    return settings->given.program || settings_have(settings, "shell");
}

bool program_is_in(struct text timer)
{
    return timer.bytes && field_is(timer, "queue", RUN_QUEUE) &&
           field_exists(scan_find(timer, "payload"), "argv");
}

bool program_has_alert(const struct settings *settings)
{
    return settings_have(settings, "on-failure") && !settings_say(settings, "on-failure", "");
}

enum status program_put_payload(struct buffer *object, const struct settings *settings)
{
    const struct text json = text_of(settings_read(settings, "payload-json"));
    struct phrase why;
    if (json.bytes && !json_text_is_valid(json, &why))
        return FAIL(STATUS_USAGE, "--payload-json is not JSON: %s (--payload takes plain text)",
                    why.text);
    put_json(object, "payload", json);
    put_string(object, "payload", settings_read(settings, "payload"));
    return STATUS_DONE;
}

/* Sets or removes the variables that the flags name, in their order. */
static enum status change_variables(json_t *variables, const struct settings *settings)
{
    for (size_t i = 0; i < settings->given.flag_count; i++) {
        const char *flag = settings->given.flags[i].flag->name;
        const char *value = settings->given.flags[i].value;
        if (strcmp(flag, "unset") == 0 && strncmp(value, "env=", strlen("env=")) == 0 &&
            json_object_del(variables, value + strlen("env=")) != 0)
            complain("warning: the command has no variable '%s'", value + strlen("env="));
        if (strcmp(flag, "env") != 0)
            continue;
        const char *equals = strchr(value, '=');
        if (!equals || equals == value)
            return settings_refuse(settings, "env", "--env takes KEY=VALUE, not '%s'", value);
        json_object_setn_new_nocheck(variables, value, (size_t)(equals - value),
                                     allocated(json_string_nocheck(equals + 1)));
    }
    return STATUS_DONE;
}

static enum status put_environment(struct buffer *job, const struct settings *settings,
                                   struct text old)
{
    json_t *variables = allocated(json_object());
    struct buffer key = {0};
    struct buffer text = {0};
    struct scanner members = scanner_of(scan_type_of(old) == SCAN_OBJECT ? old : TEXT("{}"));
    scan_open(&members, '{');
    for (struct text quoted; scan_member(&members, &quoted); key.length = text.length = 0) {
        add_bare(&key, quoted);
        add_bare(&text, scan_value(&members));
        json_object_set_new_nocheck(variables, string_of(&key),
                                    allocated(json_string_nocheck(string_of(&text))));
    }
    const enum status status = change_variables(variables, settings);
    const char *name;
    json_t *value;
    json_object_foreach (variables, name, value)
        put_string(&text, name, json_string_value(value));
    put_json(job, "env", text_of(object_text(&text)));
    json_decref(variables);
    buffer_free(&key);
    buffer_free(&text);
    return status;
}

static enum status put_folder(struct buffer *job, const struct settings *settings)
{
    const char *chosen = settings_read(settings, "chdir");
    struct buffer path = {0};
    if (!chosen)
        buffer_printf(&path, "%s", settings->folder ? settings->folder : ".");
    else if (settings->home && chosen[0] == '~' && (!chosen[1] || chosen[1] == '/'))
        buffer_printf(&path, "%s%s", settings->home, chosen + 1);
    else if (settings->folder && chosen[0] != '/')
        buffer_printf(&path, "%s/%s", settings->folder, chosen);
    else
        buffer_printf(&path, "%s", chosen);

    const char *wanted = string_of(&path);
    /* A file's own folder has been looked up once for all its timers. */
    const bool is_known = !chosen && settings->folder;
    char *found = is_known ? NULL : realpath(wanted, NULL);
    enum status status = STATUS_DONE;
    /* A full path may be one that exists only by the time the timer fires. */
    if (!found && !is_known &&
        (!chosen || (chosen[0] != '/' && chosen[0] != '~') || *wanted != '/'))
        status = FAIL(STATUS_REFUSED, "cannot use the folder '%s': %s", wanted, strerror(errno));
    else if (!found && !is_known)
        complain("warning: cannot find the folder '%s' now: %s", wanted, strerror(errno));
    /* In a file, a full path keeps its links, which a deploy may point elsewhere. */
    const bool is_as_written = !found || (settings->file && chosen && chosen[0] == '/');
    put_string(job, "cwd", is_as_written ? wanted : found);
    free(found);
    buffer_free(&path);
    return status;
}

/* The member of the old command that stays because its flag is neither given nor unset. */
static struct text kept(const struct settings *settings, const char *flag, struct text old,
                        const char *key)
{
    const bool stays =
        old.bytes && !settings_have(settings, flag) && !settings_unset(settings, flag);
    return stays ? scan_find(old, key) : (struct text){0};
}

static enum status put_job(struct buffer *job, const struct settings *settings, struct text old,
                           struct text old_payload)
{
    const char *shell = settings_read(settings, "shell");
    if (shell && !shell[0])
        return settings_refuse(settings, "shell", "--shell is empty; give it the command to run");
    if (shell)
        put_strings(job, "argv", WORDS(PROGRAM_SHELL, "-c", shell));
    else if (settings->given.program)
        put_strings(job, "argv", (const char *const *)settings->given.program);
    else
        put_json(job, "argv", scan_find(old, "argv"));

    put_json(job, "cwd", kept(settings, "chdir", old, "cwd"));
    enum status status =
        !old.bytes || settings_have(settings, "chdir") ? put_folder(job, settings) : STATUS_DONE;
    if (status == STATUS_DONE)
        status = put_environment(
            job, settings,
            old.bytes && !settings_unset(settings, "env") ? scan_find(old, "env") : TEXT("{}"));

    nanos kill_after = NEVER;
    if (status == STATUS_DONE && settings_read(settings, "kill-after") &&
        !flag_duration(&settings->given, "kill-after", &kill_after))
        status = STATUS_USAGE;
    if (kill_after != NEVER)
        put_seconds(job, "kill_after", kill_after);
    put_json(job, "kill_after", kept(settings, "kill-after", old, "kill_after"));
    put_string(job, "stdin", settings_read(settings, "stdin"));
    put_json(job, "stdin", kept(settings, "stdin", old, "stdin"));
    if (program_has_alert(settings))
        put_string(job, "on_failure", settings_read(settings, "on-failure"));
    put_json(job, "on_failure", kept(settings, "on-failure", old, "on_failure"));

    if (!settings_have_any(settings, WORDS("payload", "payload-json")) &&
        !settings_unset(settings, "payload"))
        put_json(job, "payload", old_payload);
    return status == STATUS_DONE ? program_put_payload(job, settings) : status;
}

enum status program_put(struct buffer *params, const struct settings *settings, struct text timer)
{
    const struct text payload = timer.bytes ? scan_find(timer, "payload") : timer;
    const bool had_one = program_is_in(timer);
    struct buffer job = {0};
    const enum status status = put_job(&job, settings, had_one ? payload : (struct text){0},
                                       had_one ? scan_find(payload, "payload") : payload);
    if (program_is_given(settings) || settings_have_any(settings, PROGRAM_FLAGS) ||
        settings_have_any(settings, WORDS("payload", "payload-json", "unset")))
        put_json(params, "payload", text_of(object_text(&job)));
    buffer_free(&job);
    return status;
}
