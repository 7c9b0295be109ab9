/* However a stream is cut into reads, it gives the lines that splitting it whole does. */
#include "proto/lines.h"
#include "proto/reader.h"
#include "tests/fuzz/fuzz.h"

struct model {
    struct text rest;
    size_t limit;
    uint64_t number;
    struct text last;
};

static enum line_status model_next(struct model *model, struct text *line)
{
    while (model->rest.length > 0) {
        *line = read_part(&model->rest, '\n');
        model->number++;
        read_literal(line, "\xef\xbb\xbf");
        if (line->length > 0 && line->bytes[line->length - 1] == '\r')
            line->length--;
        if (line->length > model->limit)
            return LINE_TOO_LONG;
        for (size_t i = 0; i < line->length; i++)
            if (!text_has_byte(TEXT(" \t\r"), line->bytes[i]))
                return LINE_READY;
    }
    return LINE_NONE;
}

/* False once the framer has no more to give. */
static bool compare_next(struct lines *lines, struct model *model)
{
    struct text line;
    struct text expected;
    const enum line_status status = lines_next(lines, &line);
    if (status == LINE_NONE)
        return false;
    if (status == LINE_TAIL) {
        const struct text whole = model->last;
        REQUIRE(whole.length > model->limit && line.length + 4 >= lines->tail_bytes);
        REQUIRE(memcmp(whole.bytes + whole.length - line.length, line.bytes, line.length) == 0);
        return true;
    }
    REQUIRE(model_next(model, &expected) == status);
    model->last = expected;
    REQUIRE(lines->number == model->number);
    REQUIRE(status == LINE_TOO_LONG || text_equal(line, expected));
    return true;
}

void fuzz_one(struct text input)
{
    uint64_t random = fuzz_seed(input);
    struct model model = {.rest = input, .limit = 1 + fuzz_random(&random, 48)};
    struct lines lines = {.limit = model.limit,
                          .tail_bytes = fuzz_random(&random, model.limit + 1)};
    const uint64_t largest_read = UINT64_C(1) << fuzz_random(&random, 8);
    while (input.length > 0) {
        const size_t asked = 1 + fuzz_random(&random, largest_read);
        const struct text chunk = read_bytes(&input, asked < input.length ? asked : input.length);
        char *room = lines_room(&lines, asked);
        REQUIRE(room);
        memcpy(room, chunk.bytes, chunk.length);
        lines_add(&lines, chunk.length);

        /* A reader may also stop with lines still waiting. */
        bool more = true;
        while (more && fuzz_random(&random, 8) > 0)
            more = compare_next(&lines, &model);
        REQUIRE(more || lines_pending(&lines) <= model.limit + strlen("\xef\xbb\xbf\r"));
        if (fuzz_random(&random, 4) == 0)
            lines_trim(&lines);
    }
    lines_end(&lines);
    while (compare_next(&lines, &model))
        continue;
    REQUIRE(model_next(&model, &(struct text){0}) == LINE_NONE);
    lines_free(&lines);
}
