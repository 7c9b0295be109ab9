#include "client/cli/commands/runs/live.h"

#include "client/cli/text/printed.h"
#include "client/common/describe.h"

enum status live_subscribe(struct link *link, const char *pattern)
{
    link->resumes = true;
    return link_call(
        link, "subscribe",
        OBJECT(STRING("match", pattern), BOOLEAN("runs", true), BOOLEAN("changes", true)), NULL);
}

enum status live_find_jobs(struct listing *timers, struct link *link, const char *pattern)
{
    FOR_EACH_TIMER (timer, link, STRING("match", pattern), STRING("state", "waiting"))
        listing_keep(timers, timer);
    TRY(link->listed);
    FOR_EACH_TIMER (timer, link, STRING("match", pattern), BOOLEAN("withdrawn", true))
        listing_keep(timers, timer);
    return link->listed;
}

enum live_news live_news_of(const struct timerd_event *event)
{
    const struct text method = text_of(event->method);
    return text_equal(method, TEXT("job.started"))    ? LIVE_STARTED
           : text_equal(method, TEXT("job.progress")) ? LIVE_PROGRESS
           : text_equal(method, TEXT("job.ended"))    ? LIVE_ENDED
           : text_equal(method, TEXT("job.skipped"))  ? LIVE_SKIPPED
                                                      : LIVE_OTHER;
}

static void print_output(struct live_output *output, struct text text)
{
    if (output->is_raw) {
        print_bytes(text);
        return;
    }
    AUTO(buffer) shown = {0};
    for (struct text line; printed_next_line(&text, &line);) {
        if (!output->is_mid_line && line.length > 0)
            buffer_add(&shown, text_of(output->indent));
        printed_add_line(&shown, line);
        output->is_mid_line = text.bytes[-1] != '\n';
        if (!output->is_mid_line)
            buffer_add_byte(&shown, '\n');
    }
    print_bytes(text_of(string_of(&shown)));
}

void live_end_line(struct live_output *output)
{
    if (output->is_mid_line)
        print_output(output, TEXT("\n"));
}

static void note_gap(struct live_output *output, int64_t bytes)
{
    const struct phrase size = format_bytes(bytes);
    live_end_line(output);
    if (output->indent)
        say("%s[%s of output not shown]", output->indent, size.text);
    else
        complain("%s of output not shown", size.text);
}

/* Pieces may overlap, and `offset` says where in the whole this one starts. */
static void print_piece(struct live_output *output, int64_t offset, struct text piece)
{
    if (offset > output->seen) {
        note_gap(output, offset - output->seen);
        output->seen = offset;
    }
    const int64_t known = output->seen - offset;
    if (known >= (int64_t)piece.length)
        return;
    print_output(output, (struct text){piece.bytes + known, piece.length - (size_t)known});
    output->seen = offset + (int64_t)piece.length;
}

/* Any worker can send any number. */
static int64_t offset_of(struct text object)
{
    const int64_t offset = field_integer(object, "offset");
    return offset < 0 || offset > LIMIT_EXACT_INTEGER ? 0 : offset;
}

void live_print_progress(struct live_output *output, struct text progress)
{
    AUTO(buffer) piece = bare_of(scan_find(progress, "output"));
    if (piece.length > 0)
        print_piece(output, offset_of(progress), buffer_text(&piece));
}

void live_print_end(struct live_output *output, struct text run)
{
    const struct text result = scan_find(run, "result");
    AUTO(buffer) piece = {0};
    printed_by_run(&piece, run);
    if (describe_exit(result).text[0]) {
        AUTO(buffer) head = bare_of(scan_find(result, "output_head"));
        print_piece(output, 0, buffer_text(&head));
        print_piece(output, offset_of(result), buffer_text(&piece));
    } else if (piece.length > 0) {
        live_end_line(output);
        buffer_add_byte(&piece, '\n');
        print_output(output, buffer_text(&piece));
    }
    live_end_line(output);
    output->seen = 0;
}
