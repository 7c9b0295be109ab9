#include "client/cli/schedule/program.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/emit.h"

bool program_is_given(const struct settings *settings)
{
    return settings->given.program || settings_have_any(settings, WORDS("shell", "script"));
}

bool program_has_flag(const char *flag)
{
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++)
        if (text_equal(text_of(command_keys[id].flag), text_of(flag)))
            return id != COMMAND_KEY_SCRIPT;
    return false;
}

bool program_has_alert(const struct settings *settings)
{
    return text_of(flag_value(&settings->given, "on-failure")).length > 0 ||
           text_of(flag_value(&settings->given, "on-recovery")).length > 0;
}

enum status program_check_namespace(const struct settings *settings, const struct link *link)
{
    if (program_is_given(settings) && link->namespace_key)
        return FAIL(STATUS_REFUSED, "a command can be set only in your own namespace, not in %s",
                    link->choice.namespace);
    return STATUS_DONE;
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
            return settings_refuse(settings, "env",
                                   "--env takes KEY=VALUE, with a name before the '='");
        json_object_setn_new_nocheck(variables, value, (size_t)(equals - value),
                                     allocated(json_string_nocheck(equals + 1)));
    }
    return STATUS_DONE;
}

static enum status make_environment(struct buffer *json, const struct settings *settings,
                                    struct text old)
{
    json_auto_t *variables = allocated(json_object());
    FOR_EACH_MEMBER (quoted, old_value, old) {
        AUTO(buffer) key = bare_of(quoted);
        AUTO(buffer) text = bare_of(old_value);
        json_object_set_new_nocheck(variables, string_of(&key),
                                    allocated(json_string_nocheck(string_of(&text))));
    }
    TRY(change_variables(variables, settings));
    AUTO(buffer) object = {0};
    const char *name;
    json_t *value;
    json_object_foreach (variables, name, value)
        put_string(&object, name, json_string_value(value));
    buffer_add(json, text_of(object_text(&object)));
    return STATUS_DONE;
}

static bool is_in_home(const char *path)
{
    return path[0] == '~' && (!path[1] || path[1] == '/');
}

/* The runner reads "~" as its own home, which in a fleet is not the caller's. */
static void add_path(struct buffer *path, const struct settings *settings, const char *typed)
{
    if (is_in_home(typed) && settings->home && !info_is_fleet())
        buffer_printf(path, "%s%s", settings->home, typed + 1);
    else if (settings->folder && typed[0] != '/' && !is_in_home(typed))
        buffer_printf(path, "%s/%s", settings->folder, typed);
    else
        buffer_printf(path, "%s", typed);
}

/* A file keeps its links, which may be pointed at a new secret. */
static void add_file(struct buffer *path, const struct settings *settings, const char *typed)
{
    AUTO_STRING *folder =
        settings->folder || typed[0] == '/' || is_in_home(typed) ? NULL : realpath(".", NULL);
    if (folder)
        buffer_printf(path, "%s/", folder);
    add_path(path, settings, typed);
    if (*string_of(path) == '/' && !info_is_fleet() && access(path->bytes, F_OK) != 0 &&
        errno == ENOENT)
        complain("warning: there is no file '%s' now, and a run fails without it", path->bytes);
}

static enum status make_folder(struct buffer *json, const struct settings *settings)
{
    const char *chosen = settings_read(settings, "chdir");
    AUTO(buffer) path = {0};
    if (chosen)
        add_path(&path, settings, chosen);
    else
        buffer_printf(&path, "%s", settings->folder ? settings->folder : ".");

    const char *wanted = string_of(&path);
    /* A file's own folder has been looked up once for all its timers, and "~" is the runner's. */
    const bool is_known = (!chosen && settings->folder) || is_in_home(wanted);
    AUTO_STRING *found = is_known ? NULL : realpath(wanted, NULL);
    /* A full path may be one that exists only by the time the timer fires. */
    if (!found && !is_known &&
        (!chosen || (chosen[0] != '/' && chosen[0] != '~') || *wanted != '/'))
        return FAIL(STATUS_REFUSED, "cannot use the folder '%s': %s", wanted, strerror(errno));
    if (!found && !is_known)
        complain("warning: cannot find the folder '%s' now: %s", wanted, strerror(errno));
    /* In a file, a full path keeps its links, which a deploy may point elsewhere. */
    const bool is_as_written = !found || (settings->file && chosen && chosen[0] == '/');
    emit_string(json, text_of(is_as_written ? wanted : found));
    return STATUS_DONE;
}

/* Reads the last value of the key's flag or, for a list, each. */
static enum status parse_flags(struct buffer *json, const struct settings *settings,
                               enum command_key_id id)
{
    const struct command_key *key = &command_keys[id];
    const char *last = settings_read(settings, key->flag);
    AUTO(buffer) path = {0};
    struct fault fault;
    bool is_good = true;
    for (size_t i = 0; i < settings->given.flag_count && is_good; i++, path.length = 0) {
        const struct given_flag *given = &settings->given.flags[i];
        if (strcmp(given->flag->name, key->flag) != 0 ||
            (!key->is_list && (given->value != last || json->length)))
            continue;
        if (key->type == COMMAND_FILES && given->value[0])
            add_file(&path, settings, given->value);
        is_good = command_payload_parse_flag(
            id, path.length ? buffer_text(&path) : text_of(given->value), json, &fault);
    }
    return is_good ? STATUS_DONE
                   : FAIL(STATUS_USAGE, "%s%s: %s", settings->file ? "" : "--", key->flag,
                          fault.message);
}

/* Makes a key's new value. `json` stays empty if the flags leave `old` as it is, or clear it. */
static enum status make_value(struct buffer *json, const struct settings *settings,
                              enum command_key_id id, struct text *old, bool is_new)
{
    const struct command_key *key = &command_keys[id];
    const char *typed = settings_read(settings, key->flag);
    if (settings_unset(settings, key->flag) || (typed && key->type != COMMAND_VARIABLES))
        *old = (struct text){0};
    if (key->type == COMMAND_VARIABLES)
        return make_environment(json, settings, *old);
    if (key->type == COMMAND_FOLDER)
        return typed || is_new ? make_folder(json, settings) : STATUS_DONE;
    if (key->type == COMMAND_SCRIPT && typed && !typed[0])
        return settings_refuse(settings, key->flag,
                               "--script is empty; give it the command to run");
    return !typed || (key->type == COMMAND_SHELL && !typed[0]) ? STATUS_DONE
                                                               : parse_flags(json, settings, id);
}

/* Puts the two members that have no flag of their own in the table, if they are given. */
static enum status put_words_and_payload(struct buffer *object, const struct settings *settings)
{
    const char *shell = settings_read(settings, "shell");
    if (shell && !shell[0])
        return settings_refuse(settings, "shell", "--shell is empty; give it the command to run");
    if (shell)
        put_strings(object, "argv", WORDS(COMMAND_SHELL_PATH, "-c", shell));
    else if (settings->given.program)
        put_strings(object, "argv", (const char *const *)settings->given.program);
    return program_put_payload(object, settings);
}

enum status program_put(struct buffer *params, const struct settings *settings, struct text timer)
{
    const bool is_new = !timer_is_command(timer);
    const struct text old = scan_find(timer, "payload");
    struct command_payload job = is_new
                                     ? (struct command_payload){.values[COMMAND_KEY_PAYLOAD] = old}
                                     : command_payload_read(old);
    if (settings_unset(settings, "payload"))
        job.values[COMMAND_KEY_PAYLOAD] = (struct text){0};
    if (program_is_given(settings))
        job.values[COMMAND_KEY_ARGV] = job.values[COMMAND_KEY_SCRIPT] = (struct text){0};

    AUTO(buffer) given = {0};
    struct buffer values[COMMAND_KEY_COUNT] = {0};
    enum status status = put_words_and_payload(&given, settings);
    for (enum command_key_id id = 0; id < COMMAND_KEY_COUNT && status == STATUS_DONE; id++) {
        if (command_keys[id].flag)
            status = make_value(&values[id], settings, id, &job.values[id], is_new);
        else
            buffer_add(&values[id], scan_find(text_of(object_text(&given)), command_keys[id].name));
        if (*string_of(&values[id]))
            job.values[id] = buffer_text(&values[id]);
    }
    if (settings->given.program || settings_params(settings) & PARAM_BIT(PAYLOAD) ||
        settings_have(settings, "unset")) {
        put_key(params, "payload");
        command_payload_write(&job, params);
    }
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++)
        buffer_free(&values[id]);
    return status;
}
