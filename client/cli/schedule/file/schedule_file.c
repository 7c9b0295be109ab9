#include "client/cli/schedule/file/schedule_file.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/schedule/digest.h"
#include "client/cli/schedule/file/defaults.h"
#include "client/cli/schedule/kind.h"
#include "client/cli/schedule/params.h"
#include "client/cli/schedule/program.h"
#include "proto/name.h"

#define TOP_KEYS WORDS("group", "user", "defaults", "timers", "queues")

/* NULL if the key is absent or null. */
static const struct yaml_tree *find_top(const struct schedule_file *file, const char *key)
{
    const struct yaml_tree *value = yaml_tree_find(file->document.root, key);
    return value && !value->is_null ? value : NULL;
}

static bool check_top(const struct schedule_file *file)
{
    const struct yaml_tree *root = file->document.root;
    /* A command that failed, earlier in a pipe, must not pass for a file with no timers. */
    if (!root)
        return FAIL(false, "%s is empty; for a file with no timers, write 'timers: {}'",
                    file->name);
    settings_point_at(file->name, root->line);
    if (root->kind != YAML_TREE_MAP)
        return FAIL(false, "a schedule file has keys, starting with one such as 'timers:'");
    for (size_t i = 0; i < root->count; i += 2) {
        const char *key = root->items[i]->text;
        const struct yaml_tree *value = root->items[i + 1];
        settings_point_at(file->name, root->items[i]->line);
        if (strcmp(key, "group") == 0 || strcmp(key, "user") == 0) {
            if (!value->text || !value->text[0])
                return FAIL(false, "%s takes one name", key);
        } else if (strcmp(key, "timers") == 0) {
            if (value->kind != YAML_TREE_MAP &&
                (value->count > 0 || (value->text && !yaml_tree_is_empty(value))))
                return FAIL(false, "under timers, write each name as a key, as in 'backup:', with "
                                   "no '-', and indent its keys below it");
        } else if (strcmp(key, "defaults") != 0 && strcmp(key, "queues") != 0 &&
                   strncmp(key, "x-", strlen("x-")) != 0) {
            definition_refuse_unknown(key, TOP_KEYS);
            return false;
        }
    }
    /* In a folder, nobody has chosen this file, and it may have been cut short. */
    return !file->is_in_folder || yaml_tree_find(root, "timers") ||
           yaml_tree_find(root, "queues") ||
           FAIL(false, "there is no key 'timers'; for a file with no timers, write 'timers: {}'");
}

static bool read_group(struct schedule_file *file)
{
    const struct yaml_tree *group = find_top(file, "group");
    struct fault fault = {.message = "it cannot have a '/'"};
    if (!group)
        return true;
    file->group = group->text;
    settings_point_at(file->name, group->line);
    return (!strchr(group->text, '/') && name_check(text_of(group->text), &fault)) ||
           FAIL(false, "group: %s", fault.message);
}

static bool read_user(struct schedule_file *file, const struct link *link)
{
    const struct yaml_tree *name = find_top(file, "user");
    if (name && !link)
        file->owner =
            (struct schedule_owner){"name", digest_add(DIGEST_START, text_of(name->text))};
    if (!name || !link)
        return true;
    const bool is_number = name->text[strspn(name->text, "0123456789")] == '\0';
    const struct passwd *user = is_number && strlen(name->text) < 10
                                    ? getpwuid((uid_t)strtoul(name->text, NULL, 10))
                                    : getpwnam(name->text);
    const char *chosen = link->choice.namespace;
    settings_point_at(file->name, name->line);
    if (!user)
        return FAIL(false, "this machine has no user '%s'", name->text);
    if (user->pw_uid != geteuid() && geteuid() != 0)
        return FAIL(false, "only root may name another user; apply it as %s, or with sudo",
                    user->pw_name);
    if (chosen && (strncmp(chosen, "user:", strlen("user:")) != 0 ||
                   (link->namespace_key ? link->namespace_id : geteuid()) != user->pw_uid))
        return FAIL(false, "the file is for %s, but --namespace says %s", user->pw_name, chosen);
    if (user->pw_uid != geteuid())
        file->owner = (struct schedule_owner){"uid", user->pw_uid};
    return true;
}

static bool is_for(const struct schedule_file *file, const char *key)
{
    return text_equal(text_of(file->owner.key), text_of(key));
}

static void find_folders(struct schedule_file *file)
{
    const char *home = is_for(file, "uid") ? NULL : getenv("HOME");
    if (!home || home[0] != '/') {
        const struct passwd *user =
            getpwuid(is_for(file, "uid") ? (uid_t)file->owner.id : geteuid());
        home = user ? user->pw_dir : "/";
    }
    file->home = allocated(strdup(home));
    if (strcmp(file->source, SCHEDULE_FILE_PIPE) != 0)
        file->folder = realpath(file->name, NULL);
    char *slash = file->folder ? strrchr(file->folder, '/') : NULL;
    if (slash)
        slash[slash == file->folder] = '\0';
    else
        file->folder = allocated(strdup(file->home));
}

static bool read_timer(struct schedule_file *file, const struct yaml_tree *key,
                       const struct yaml_tree *value)
{
    struct schedule_file_timer *timer = &file->timers[file->count++];
    struct fault fault;
    timer->name = file->group ? string_printf("%s/%s", file->group, key->text) : key->text;
    timer->own.settings = (struct settings){.name = timer->name,
                                            .file = file->name,
                                            .line = key->line,
                                            .folder = file->folder,
                                            .home = file->home};
    settings_point_at(file->name, key->line);
    if (!name_check(text_of(timer->name), &fault))
        return FAIL(false, "%s", fault.message);
    if (!definition_read(&timer->own, value))
        return false;
    timer->settings = defaults_apply(&file->defaults, &timer->own);
    const struct yaml_tree *paused = yaml_tree_find(value, "paused");
    if (!paused)
        paused = yaml_tree_find(file->defaults.map, "paused");
    timer->says_paused = paused && !paused->is_null;
    file->has_commands |= program_is_given(&timer->settings);
    settings_point_at(file->name, key->line);
    if (!params_have_schedule(&timer->settings))
        return FAIL(false,
                    "say when %s fires, with after, at, every, cron, calendar, rrule, follows, "
                    "rest or boot",
                    timer->name);
    return !program_is_given(&timer->settings) || !is_for(file, "gid") ||
           FAIL(false, "a command runs as a user, so it cannot be set in a group's namespace");
}

/* A head may be named as the file names it, without the group. */
static void complete_heads(struct schedule_file *file)
{
    const size_t prefix = strlen(file->group) + 1;
    json_auto_t *indexes = allocated(json_object());
    for (size_t i = 0; i < file->count; i++)
        json_object_set_new(indexes, file->timers[i].name + prefix,
                            allocated(json_integer((json_int_t)i)));
    for (size_t i = 0; i < file->count; i++) {
        struct settings *settings = &file->timers[i].settings;
        const char *head = flag_value(&settings->given, "follows");
        const json_t *index = head ? json_object_get(indexes, head) : NULL;
        if (index && (size_t)json_integer_value(index) != i)
            settings_add(settings, timer_flags_find("follows"),
                         file->timers[json_integer_value(index)].name,
                         settings_line(settings, "follows"));
    }
}

static bool read_timers(struct schedule_file *file)
{
    const struct yaml_tree *root = file->document.root;
    const struct yaml_tree *defaults = yaml_tree_find(root, "defaults");
    const struct yaml_tree *timers = yaml_tree_find(root, "timers");
    file->has_timers_key = timers != NULL;
    file->defaults.settings.file = file->name;
    if (defaults && !definition_read(&file->defaults, defaults))
        return false;
    if (!timers)
        return true;
    if (defaults &&
        (uint64_t)defaults->weight * (timers->count / 2) + root->weight > YAML_TREE_MOST_WEIGHT) {
        settings_point_at(file->name, defaults->line);
        return FAIL(false, "the file is too large: with its defaults written out for each timer, "
                           "it passes 64 MiB");
    }
    file->timers = allocated(calloc(timers->count / 2 + 1, sizeof *file->timers));
    for (size_t i = 0; i < timers->count && file->faults < SCHEDULE_FILE_MOST_FAULTS; i += 2)
        if (!read_timer(file, timers->items[i], timers->items[i + 1]))
            schedule_file_blame(file);
    if (file->group && file->faults == 0)
        complete_heads(file);
    return true;
}

void schedule_file_blame(struct schedule_file *file)
{
    if (file->faults++ == 0)
        file->first_fault = allocated(strdup(complaint_latest()));
}

void schedule_file_parse(struct schedule_file *file, struct text text, const struct link *link)
{
    if (link)
        file->owner = (struct schedule_owner){link->namespace_key, link->namespace_id};
    bool is_good = kind_check(text, file->name, KIND_SCHEDULE_FILE) &&
                   yaml_tree_read(&file->document, text, file->name) && check_top(file) &&
                   read_group(file) && read_user(file, link);
    if (is_good) {
        find_folders(file);
        is_good = read_timers(file) &&
                  queue_section_read(&file->queues, find_top(file, "queues"), file->name);
    }
    if (!is_good)
        schedule_file_blame(file);
    complain_at(NULL);
}

void schedule_file_make_params(struct schedule_file *file)
{
    if (file->faults > 0)
        return;
    for (size_t i = 0; i < file->count && file->faults < SCHEDULE_FILE_MOST_FAULTS; i++) {
        struct schedule_file_timer *timer = &file->timers[i];
        if (timer->is_left_out)
            continue;
        if (params_put(&timer->params, &timer->settings, (struct text){0}, NULL) != STATUS_DONE)
            schedule_file_blame(file);
        put_string(&timer->params, "source", file->source);
    }
    complain_at(NULL);
}
