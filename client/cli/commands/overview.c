#include "client/cli/commands/overview.h"

#include "client/cli/listing.h"

enum status overview_print(struct link *link, const struct overview *overview)
{
    AUTO(listing) all = {0};
    TRY(listing_fetch(&all, link, overview->method, "{}"));
    struct grid grid = grid_with_headings(overview->headings);
    for (size_t i = 0; i < all.count; i++) {
        if (link->json)
            print_text(all.items[i].json);
        else
            overview->add_row(&grid, all.items[i].json);
    }
    grid_finish(&grid, link->json ? NULL : overview->if_empty);
    return STATUS_DONE;
}
