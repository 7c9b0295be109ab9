#include "client/cli/commands/runs/live.h"

#include "client/cli/text/printed.h"
#include "client/common/describe.h"

enum status live_subscribe(struct link *link, const char *pattern)
{
    struct buffer params = {0};
    link->resumes = true;
    put_string(&params, "match", pattern);
    put_json(&params, "runs", TEXT("true"));
    put_json(&params, "changes", TEXT("true"));
    return link_ask(link, "subscribe", &params, NULL);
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
    struct buffer shown = {0};
    for (struct text line; printed_next_line(&text, &line);) {
        if (!output->is_mid_line && line.length > 0)
            buffer_add(&shown, text_of(output->indent));
        printed_add_line(&shown, line);
        output->is_mid_line = text.bytes[-1] != '\n';
        if (!output->is_mid_line)
            buffer_add_byte(&shown, '\n');
    }
    print_bytes(text_of(string_of(&shown)));
    buffer_free(&shown);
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
    struct buffer piece = {0};
    add_bare(&piece, scan_find(progress, "output"));
    if (piece.length > 0)
        print_piece(output, offset_of(progress), buffer_text(&piece));
    buffer_free(&piece);
}

void live_print_end(struct live_output *output, struct text run)
{
    const struct text result = scan_find(run, "result");
    struct buffer piece = {0};
    printed_by_run(&piece, run);
    if (describe_exit(result).text[0]) {
        struct buffer head = {0};
        add_bare(&head, scan_find(result, "output_head"));
        print_piece(output, 0, buffer_text(&head));
        buffer_free(&head);
        print_piece(output, offset_of(result), buffer_text(&piece));
    } else if (piece.length > 0) {
        live_end_line(output);
        buffer_add_byte(&piece, '\n');
        print_output(output, buffer_text(&piece));
    }
    live_end_line(output);
    output->seen = 0;
    buffer_free(&piece);
}
