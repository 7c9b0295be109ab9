#include "client/cli/schedule/file/schedule_file.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/command.h"
#include "client/cli/schedule/file/defaults.h"
#include "client/cli/schedule/kind.h"
#include "client/cli/schedule/params.h"
#include "client/cli/schedule/program.h"
#include "client/cli/text/input.h"
#include "client/common/json.h"
#include "proto/name.h"

#define TOP_KEYS WORDS("group", "user", "defaults", "timers")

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
            if (value->kind != YAML_TREE_MAP && (value->count > 0 || (value->text && *value->text)))
                return FAIL(false, "under timers, write each name as a key, as in 'backup:', with "
                                   "no '-', and indent its keys below it");
        } else if (strcmp(key, "defaults") != 0) {
            definition_refuse_unknown(key, TOP_KEYS);
            return false;
        }
    }
    return true;
}

static bool read_group(struct schedule_file *file)
{
    const struct yaml_tree *group = yaml_tree_find(file->document.root, "group");
    struct fault fault = {.message = "it cannot have a '/'"};
    if (!group)
        return true;
    file->group = group->text;
    settings_point_at(file->name, group->line);
    return (!strchr(group->text, '/') && name_check(text_of(group->text), &fault)) ||
           FAIL(false, "group: %s", fault.message);
}

static bool read_user(const struct schedule_file *file, struct link *link)
{
    const struct yaml_tree *name = yaml_tree_find(file->document.root, "user");
    if (!name)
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
    if (user->pw_uid != geteuid()) {
        link->namespace_key = "uid";
        link->namespace_id = user->pw_uid;
    }
    return true;
}

static bool is_for_group(const struct link *link)
{
    return link->namespace_key && strcmp(link->namespace_key, "gid") == 0;
}

static void find_folders(struct schedule_file *file, const char *path, const struct link *link)
{
    const bool is_own = !link->namespace_key || is_for_group(link);
    const struct passwd *user = getpwuid(is_own ? geteuid() : (uid_t)link->namespace_id);
    const char *home = is_own ? getenv("HOME") : NULL;
    file->home = allocated(strdup(home && home[0] == '/' ? home : user ? user->pw_dir : "/"));

    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        file->folder = realpath(path, NULL);
    char *slash = file->folder ? strrchr(file->folder, '/') : NULL;
    if (slash)
        slash[slash == file->folder] = '\0';
    else
        file->folder = allocated(strdup(file->home));
}

static bool read_timer(struct schedule_file *file, const struct yaml_tree *key,
                       const struct yaml_tree *value, const struct link *link)
{
    struct schedule_file_timer *timer = &file->timers[file->count++];
    struct buffer name = {0};
    struct fault fault;
    buffer_printf(&name, "%s%s%s", file->group ? file->group : "", file->group ? "/" : "",
                  key->text);
    timer->name = (char *)string_of(&name);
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
    file->has_commands |= program_is_given(&timer->settings);
    settings_point_at(file->name, key->line);
    if (!params_have_schedule(&timer->settings))
        return FAIL(false, "say when %s fires, with after, at, every, cron, calendar, rest or boot",
                    timer->name);
    return !program_is_given(&timer->settings) || !is_for_group(link) ||
           FAIL(false, "a command runs as a user, so it cannot be set in a group's namespace");
}

static bool read_timers(struct schedule_file *file, const struct link *link)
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
    size_t faults = 0;
    for (size_t i = 0; i < timers->count && faults < SCHEDULE_FILE_MOST_FAULTS; i += 2)
        faults += !read_timer(file, timers->items[i], timers->items[i + 1], link);
    return faults == 0;
}

enum status schedule_file_read(struct schedule_file *file, const char *path, struct link *link)
{
    struct buffer text = {0};
    *file = (struct schedule_file){.name = input_name(path)};
    bool is_good = input_read(path, &text) == STATUS_DONE &&
                   kind_check(buffer_text(&text), file->name, KIND_SCHEDULE_FILE) &&
                   yaml_tree_read(&file->document, buffer_text(&text), file->name) &&
                   check_top(file) && read_group(file) && read_user(file, link);
    buffer_free(&text);
    if (is_good) {
        find_folders(file, path, link);
        is_good = read_timers(file, link);
    }
    complain_at(NULL);
    return is_good ? STATUS_DONE : STATUS_REFUSED;
}

enum status schedule_file_make_params(struct schedule_file *file, struct link *link)
{
    size_t faults = 0;
    for (size_t i = 0; i < file->count && faults < SCHEDULE_FILE_MOST_FAULTS; i++) {
        struct schedule_file_timer *timer = &file->timers[i];
        faults +=
            params_put(&timer->params, &timer->settings, (struct text){0}, link) != STATUS_DONE;
    }
    complain_at(NULL);
    return faults == 0 ? STATUS_DONE : STATUS_REFUSED;
}

void schedule_file_free(struct schedule_file *file)
{
    for (size_t i = 0; i < file->count; i++) {
        free(file->timers[i].name);
        definition_free(&file->timers[i].own);
        settings_free(&file->timers[i].settings);
        buffer_free(&file->timers[i].params);
    }
    free(file->timers);
    definition_free(&file->defaults);
    free(file->home);
    free(file->folder);
    yaml_tree_free(&file->document);
}
