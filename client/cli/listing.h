/* JSON objects that are kept, in order to sort them or to find them by name. */
#pragma once

#include "client/common/link.h"

struct listing_item {
    /* Items are sorted by these three, which are the caller's to set, and then by name. */
    int rank;
    nanos time;
    int64_t id;
    char *name;
    struct text json;
};

/* Starts zeroed. */
struct listing {
    struct listing_item *items;
    size_t count;
};

/* Keeps a copy. The second can be the `visit` of link_list(). */
struct listing_item *listing_keep(struct listing *listing, struct text object);
void listing_add(struct text object, void *listing);
void listing_sort(struct listing *listing);
void listing_free(struct listing *listing);

/* Each replaces what it held, and sorts by name: with all that a method such as "queue.list" gives,
 * or with an array. */
enum status listing_fetch(struct listing *listing, struct link *link, const char *method,
                          const char *filters);
void listing_read(struct listing *listing, struct text array);

/* In one that is sorted by name. Absent if there is none. */
struct text listing_find(const struct listing *listing, const char *name);
