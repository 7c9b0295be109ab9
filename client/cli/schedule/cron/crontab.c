#include "client/cli/schedule/cron/crontab.h"

#include "client/cli/schedule/cron/shell_line.h"
#include "client/cli/schedule/digest.h"
#include "proto/reader.h"

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static void skip_blanks(struct text *rest)
{
    while (is_blank(read_peek(*rest)))
        read_bytes(rest, 1);
}

struct text crontab_trimmed(struct text text)
{
    skip_blanks(&text);
    while (text.length > 0 && is_blank(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static struct text read_until(struct text *rest, struct text stops)
{
    size_t length = 0;
    while (length < rest->length && !text_has_byte(stops, rest->bytes[length]))
        length++;
    return read_bytes(rest, length);
}

struct text crontab_read_word(struct text *rest)
{
    const struct text word = read_until(rest, TEXT(" \t"));
    skip_blanks(rest);
    return word;
}

/* Text in quotes or, if it has none, up to one of `stops`. False if a quote is left open. */
static bool read_maybe_quoted(struct text *rest, struct text stops, struct text *text)
{
    const char quote = read_peek(*rest);
    const bool is_quoted = read_byte(rest, '"') || read_byte(rest, '\'');
    *text = read_until(rest, is_quoted ? (struct text){&quote, 1} : stops);
    const bool is_closed = !is_quoted || read_byte(rest, quote);
    skip_blanks(rest);
    return is_closed;
}

bool crontab_read_variable(struct text line, struct text *name, struct text *value)
{
    struct text rest = crontab_trimmed(line);
    if (!read_maybe_quoted(&rest, TEXT(" \t="), name) || name->length == 0 ||
        text_has_byte(*name, '=') || !read_byte(&rest, '='))
        return false;
    skip_blanks(&rest);
    return read_maybe_quoted(&rest, TEXT(""), value) && rest.length == 0;
}

/* Before the first '%', a backslash escapes '%' and itself. After it, only '%'. */
static bool split_command(struct crontab_job *job, enum cron_dialect dialect, struct fault *fault)
{
    struct text rest = job->rest;
    if (dialect == CRON_BUSYBOX)
        buffer_add(&job->command, read_bytes(&rest, rest.length));
    while (rest.length > 0 && read_peek(rest) != '%') {
        const bool is_escape = read_byte(&rest, '\\');
        if (is_escape && read_peek(rest) != '%' && read_peek(rest) != '\\')
            buffer_add_byte(&job->command, '\\');
        buffer_add(&job->command, read_bytes(&rest, rest.length > 0));
    }
    if (read_byte(&rest, '%') && dialect == CRON_UNSAID &&
        shell_line_ends_in_substitution(buffer_text(&job->command)))
        return REFUSE_VALUE(fault, "most crons cut this command at its '%%', and BusyBox does not: "
                                   "write \\%%, or give --dialect debian, cronie or busybox");
    while (rest.length > 0) {
        if (read_literal(&rest, "\\%"))
            buffer_add_byte(&job->input, '%');
        else
            buffer_add(&job->input, read_byte(&rest, '%') ? TEXT("\n") : read_bytes(&rest, 1));
    }
    if (job->input.length > 0 && job->input.bytes[job->input.length - 1] != '\n')
        buffer_add_byte(&job->input, '\n');
    return true;
}

/* Cronie's -n asks for mail only when the job fails, and timerd sends no other. */
static bool read_flag(struct text *rest, enum cron_dialect dialect, struct fault *fault)
{
    if (read_peek(*rest) != '-')
        return true;
    const struct text flag = text_excerpt(crontab_read_word(rest));
    return (text_equal(flag, TEXT("-n")) && cron_takes_cronies(dialect)) ||
           REFUSE_VALUE(fault,
                        "'%.*s' stands where the command belongs; only cronie has a flag "
                        "there, which is -n",
                        TEXT_ARGS(flag));
}

static bool read_shorthand(struct text word, struct crontab_job *job, struct fault *fault)
{
    static const char *const shorthands[] = {"@hourly",  "@daily",  "@midnight", "@weekly",
                                             "@monthly", "@yearly", "@annually"};
    job->is_at_boot = text_is_word(word, "@reboot");
    for (size_t i = 0; i < COUNT_OF(shorthands); i++)
        if (text_is_word(word, shorthands[i]))
            buffer_add(&job->schedule.expression, text_of(shorthands[i]));
    return job->is_at_boot || job->schedule.expression.length > 0 ||
           REFUSE_VALUE(fault,
                        "cron has no '%.*s'; there are @reboot, @hourly, @daily, @midnight, "
                        "@weekly, @monthly, @yearly and @annually",
                        TEXT_ARGS(text_excerpt(word)));
}

static bool read_schedule(struct text *rest, enum cron_dialect dialect, struct crontab_job *job,
                          struct fault *fault)
{
    if (read_peek(*rest) == '@')
        return read_shorthand(crontab_read_word(rest), job, fault);
    if (ascii_is_letter(read_peek(*rest)) && text_has_byte(*rest, '='))
        return REFUSE_VALUE(fault, "this is neither a job nor NAME=VALUE; a value that starts with "
                                   "a quote must end with it, and no comment may follow");
    const uint32_t seed = digest_add(DIGEST_START, *rest);
    struct text fields[CRON_FIELD_COUNT];
    for (size_t i = 0; i < CRON_FIELD_COUNT; i++)
        fields[i] = crontab_read_word(rest);
    return cron_fields_translate(fields, dialect, seed, &job->schedule, fault);
}

bool crontab_read_job(struct text line, enum cron_dialect dialect, bool has_user,
                      struct crontab_job *job, struct fault *fault)
{
    struct text rest = line;
    skip_blanks(&rest);
    /* Some crons take a leading '-' as "do not log this job". */
    read_byte(&rest, '-');
    job->written = rest;
    if (!read_schedule(&rest, dialect, job, fault))
        return false;
    job->written.length -= rest.length;
    job->written = crontab_trimmed(job->written);
    if (read_peek(rest) == '*')
        return REFUSE_VALUE(fault, "the schedule has more than five fields");
    if (has_user)
        job->user = crontab_read_word(&rest);
    if (text_has_byte(job->user, '/'))
        return REFUSE_VALUE(fault,
                            "'%.*s' stands where the user belongs; this crontab needs one "
                            "between the schedule and the command",
                            TEXT_ARGS(text_excerpt(job->user)));
    if (!read_flag(&rest, dialect, fault))
        return false;
    job->rest = rest;
    if (!split_command(job, dialect, fault))
        return false;
    return job->command.length > 0 ||
           REFUSE_VALUE(fault, "there is no command after the schedule%s",
                        has_user ? " and the user" : "");
}

void crontab_free_job(struct crontab_job *job)
{
    buffer_free(&job->schedule.expression);
    buffer_free(&job->command);
    buffer_free(&job->input);
}
