/* timerctl convert: a crontab as a schedule file. Nothing is printed unless all of it is good, so
 * that a pipe into apply never gets half a file. */
#include <pwd.h>
#include <stdlib.h>

#include "client/cli/schedule/cron/conversion.h"
#include "client/cli/schedule/cron/translate.h"
#include "client/cli/schedule/file/definition.h"
#include "client/cli/schedule/file/yaml_print.h"
#include "client/cli/schedule/kind.h"
#include "client/cli/text/input.h"
#include "proto/name.h"
#include "proto/reader.h"

/* Leaves in `wanted_user` whose timers these are, if the crontab or --for says. */
static enum status settle_user(struct conversion *conversion)
{
    json_t *users = conversion->users;
    AUTO(buffer) names = {0};
    for (void *at = json_object_iter(users); at; at = json_object_iter_next(users, at))
        buffer_printf(&names, "%s%s", names.length ? ", " : "", json_object_iter_key(at));
    if (!conversion->wanted_user && json_object_size(users) > 1)
        return FAIL(STATUS_REFUSED,
                    "this crontab has jobs for %s, and a schedule file is for one user: choose "
                    "with --for USER",
                    string_of(&names));
    if (!conversion->wanted_user)
        conversion->wanted_user = json_object_iter_key(json_object_iter(users));
    else if (names.length > 0 && !json_object_get(users, conversion->wanted_user))
        return FAIL(STATUS_REFUSED, "this crontab has no job for %s, only for %s",
                    conversion->wanted_user, string_of(&names));
    if (conversion->wanted_user && !getpwnam(conversion->wanted_user))
        complain("warning: this machine has no user '%s'", conversion->wanted_user);
    return STATUS_DONE;
}

static void write_setting(struct buffer *out, const char *key, const char *text)
{
    json_auto_t *value = text ? json_string(text) : NULL;
    if (value)
        yaml_print_member(out, 0, key, value);
}

static void print_file(struct conversion *conversion, const char *group)
{
    AUTO(buffer) out = {0};
    json_auto_t *list = allocated(json_array());
    const char *name;
    json_t *timer;
    json_object_foreach (conversion->timers, name, timer)
        json_array_append(list, timer);
    json_auto_t *defaults = translate_take_defaults(list);
    definition_spell_variables(defaults);
    conversion_write_preface(&out);
    write_setting(&out, "group", group);
    write_setting(&out, "user", conversion->wanted_user);
    if (json_object_size(defaults) > 0)
        yaml_print_member(&out, 0, "defaults", defaults);
    buffer_printf(&out, "timers:%s\n", json_array_size(list) > 0 ? "" : " {}");
    json_object_foreach (conversion->timers, name, timer) {
        if (timer != json_array_get(list, 0))
            buffer_add_byte(&out, '\n');
        conversion_write_timer(conversion, name, 2, &out);
    }
    yaml_print_comments(&out, 2, string_of(&conversion->pending));
    print_bytes(text_of(string_of(&out)));
}

static bool is_system_crontab(const char *path)
{
    AUTO_STRING *real = path ? realpath(path, NULL) : NULL;
    /* Alpine keeps its users' own crontabs under /etc. */
    return real && !strstr(real, "/etc/crontabs/") &&
           (strncmp(real, "/etc/", strlen("/etc/")) == 0 ||
            strncmp(path, "/etc/", strlen("/etc/")) == 0);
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

    const bool lacks_users = flag_value(invocation, "no-user-column");
    TRY(flag_exclude(invocation, "user-column", "no-user-column"));
    const bool has_users = flag_value(invocation, "user-column") || is_system_crontab(path);
    const enum user_column column = lacks_users ? USER_COLUMN_ABSENT
                                    : has_users ? USER_COLUMN_PRESENT
                                                : USER_COLUMN_UNSAID;
    static struct conversion conversion;
    conversion = (struct conversion){conversion_dialect(invocation), column, .wanted_user = user};

    AUTO(buffer) file = {0};
    TRY(input_read(path, &file));
    if (!kind_check(buffer_text(&file), input_name(path), KIND_CRONTAB))
        return STATUS_REFUSED;
    /* A crontab -l that failed, earlier in a pipe, must not pass for a crontab with no jobs. */
    if (text_trimmed(buffer_text(&file)).length == 0)
        return FAIL(STATUS_REFUSED, "%s is empty, so there is nothing to convert",
                    input_name(path));
    if (!conversion_read(&conversion, buffer_text(&file)))
        return STATUS_REFUSED;
    TRY(settle_user(&conversion));
    print_file(&conversion, group);
    return STATUS_DONE;
}

const struct command convert_command = {
    .name = "convert",
    .usage = "[CRONTAB|-] [--group GROUP] [--dialect CRON] [--user-column] [--for USER]",
    .summary = "Print a crontab as a schedule file",
    .details = WORDS("It needs no daemon, and changes nothing. The file does what cron would, and "
                     "a comment notes",
                     "each difference. With no CRONTAB, or '-', it reads standard input."),
    .examples = WORDS("crontab -l | timerctl convert --group cron > cron.yaml",
                      "timerctl convert /etc/cron.d/certbot --group certbot > certbot.yaml"),
    .flags = FLAGS(FLAG("group", "GROUP", "put the timers in this group, as --prune needs",
                        .kind = VALUE_GROUP),
                   FLAG("user-column", NULL, "each line names a user, as in files under /etc"),
                   FLAG("no-user-column", NULL, "no line does, even if it seems to"), FLAG_DIALECT,
                   FLAG("for", "USER", "take only this user's lines")),
    ARGUMENTS(0, 1, VALUE_FILE),
    .perform = perform_convert,
};
