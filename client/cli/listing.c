#include "client/cli/listing.h"

#include <stdlib.h>

struct listing_item *listing_keep(struct listing *listing, struct text object)
{
    const struct phrase name = field_phrase(object, "name");
    char *kept = allocated(malloc(strlen(name.text) + 1 + object.length));
    char *json = memcpy(stpcpy(kept, name.text) + 1, object.bytes, object.length);
    listing->items = grown(listing->items, listing->count, sizeof *listing->items);
    listing->items[listing->count] =
        (struct listing_item){.name = kept, .json = {json, object.length}};
    return &listing->items[listing->count++];
}

void listing_add(struct text object, void *listing)
{
    listing_keep(listing, object);
}

static int compare(const void *one, const void *other)
{
    const struct listing_item *a = one;
    const struct listing_item *b = other;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->id != b->id ? (a->id < b->id ? -1 : 1) : strcmp(a->name, b->name);
}

void listing_sort(struct listing *listing)
{
    if (listing->count > 0)
        qsort(listing->items, listing->count, sizeof *listing->items, compare);
}

void listing_free(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->items[i].name);
    free(listing->items);
    *listing = (struct listing){0};
}

enum status listing_fetch(struct listing *listing, struct link *link, const char *method,
                          const char *filters)
{
    const struct phrase key = phrase_of("%.*ss", (int)strcspn(method, "."), method);
    listing_free(listing);
    FOR_EACH_LISTED (item, link, method, key.text, filters)
        listing_keep(listing, item);
    listing_sort(listing);
    return link->listed;
}

void listing_read(struct listing *listing, struct text array)
{
    listing_free(listing);
    FOR_EACH_ITEM (item, array)
        listing_add(item, listing);
    listing_sort(listing);
}

struct text listing_find(const struct listing *listing, const char *name)
{
    const struct listing_item key = {.name = (char *)name};
    const struct listing_item *found =
        listing->count ? bsearch(&key, listing->items, listing->count, sizeof key, compare) : NULL;
    return found ? found->json : (struct text){0};
}
