#include "client/cli/schedule/kind.h"

#include "client/cli/command.h"
#include "client/cli/schedule/cron/crontab.h"
#include "proto/reader.h"

static enum kind kind_of_line(struct text line)
{
    for (const char *const *key = WORDS("timers:", "group:", "user:", "defaults:", "queues:"); *key;
         key++)
        if (read_literal(&line, *key))
            return KIND_SCHEDULE_FILE;
    if (read_peek(line) == '{')
        return scan_is_flawless(line) && scan_find(line, "name").bytes ? KIND_EXPORT : KIND_UNKNOWN;
    struct crontab_job job = {0};
    const bool is_job = crontab_read_job(line, CRON_CRONIE, false, &job, &(struct fault){0});
    crontab_free_job(&job);
    return is_job ? KIND_CRONTAB : KIND_UNKNOWN;
}

static enum kind kind_of(struct text rest)
{
    while (rest.bytes) {
        const struct text line = text_trimmed(read_part(&rest, '\n'));
        const enum kind kind = kind_of_line(line);
        struct text name;
        struct text value;
        if (kind != KIND_UNKNOWN ||
            (line.length > 0 && read_peek(line) != '#' && !text_equal(line, TEXT("---")) &&
             !crontab_read_variable(line, &name, &value)))
            return kind;
    }
    return KIND_UNKNOWN;
}

bool kind_check(struct text start, const char *name, enum kind wanted)
{
    static const char *const advice[] = {
        [KIND_CRONTAB] = "a crontab; 'timerctl convert' makes it a file for 'timerctl apply'",
        [KIND_SCHEDULE_FILE] = "a schedule file, which is for 'timerctl apply'",
        [KIND_EXPORT] = "an export, which is for 'timerctl import'",
    };
    const enum kind kind = kind_of(start);
    return kind == KIND_UNKNOWN || kind == wanted || FAIL(false, "%s is %s", name, advice[kind]);
}
