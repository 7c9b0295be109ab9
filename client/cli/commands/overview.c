#include "client/cli/commands/overview.h"

#include <stdlib.h>

#include "client/cli/link/json.h"

static void keep_item(struct text item, void *items)
{
    const char *copy = allocated(strndup(item.bytes, item.length));
    buffer_add(items, (struct text){(const char *)&copy, sizeof copy});
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(field_phrase(text_of(*(char *const *)a), "name").text,
                  field_phrase(text_of(*(char *const *)b), "name").text);
}

enum status overview_print(struct session *session, const struct overview *overview)
{
    struct buffer kept = {0};
    const enum status status = session_list(session, overview->method, &(struct buffer){0},
                                            overview->key, keep_item, &kept);
    char **items = (void *)string_of(&kept);
    const size_t count = kept.length / sizeof *items;
    qsort(items, count, sizeof *items, compare_names);

    struct table table = table_with_headings(overview->headings);
    for (size_t i = 0; i < count; i++) {
        if (session->json)
            print_text(text_of(items[i]));
        else
            overview->add_row(&table, text_of(items[i]));
        free(items[i]);
    }
    table_finish(&table, session->json || status != STATUS_DONE ? NULL : overview->if_empty);
    buffer_free(&kept);
    return status;
}
