#include "client/cli/commands/overview.h"

#include <stdlib.h>

#include "client/common/json.h"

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

enum status overview_print(struct link *link, const struct overview *overview)
{
    struct buffer kept = {0};
    const enum status status =
        link_list(link, overview->method, &(struct buffer){0}, overview->key, keep_item, &kept);
    char **items = (void *)string_of(&kept);
    const size_t count = kept.length / sizeof *items;
    qsort(items, count, sizeof *items, compare_names);

    struct grid grid = grid_with_headings(overview->headings);
    for (size_t i = 0; i < count; i++) {
        if (link->json)
            print_text(text_of(items[i]));
        else
            overview->add_row(&grid, text_of(items[i]));
        free(items[i]);
    }
    grid_finish(&grid, link->json || status != STATUS_DONE ? NULL : overview->if_empty);
    buffer_free(&kept);
    return status;
}
