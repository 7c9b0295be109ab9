#include "client/cli/namespaces.h"

#include "client/cli/listing.h"

enum status namespaces_visit(const struct invocation *invocation, struct link *link,
                             namespace_visit visit, void *context)
{
    if (!flag_value(invocation, "all-users"))
        return visit(invocation, link, context);
    if (link->choice.namespace || link->choice.fleet)
        return MISUSED(invocation, "--all-users goes with neither --namespace nor --fleet");
    AUTO(listing) all = {0};
    enum status first = listing_fetch(&all, link, "namespace.list", "{}");
    for (struct listing_item *item = all.items; item < all.items + all.count; item++) {
        item->rank = field_exists(item->json, "gid");
        item->id = field_integer(item->json, item->rank ? "gid" : "uid");
    }
    listing_sort(&all);
    for (size_t i = 0; i < all.count && first != STATUS_NO_DAEMON; i++) {
        struct link own;
        link_start(&own, link->choice);
        own.deadline = link->deadline;
        own.namespace_key = all.items[i].rank ? "gid" : "uid";
        own.namespace_id = all.items[i].id;
        own.label = link_namespace(&own);
        const enum status status = visit(invocation, &own, context);
        first = first == STATUS_DONE ? status : first;
        link_end(&own);
    }
    return first;
}

void namespaces_print_heading(const struct link *link)
{
    static bool has_printed;
    if (link->label.text[0])
        print_heading(link->label.text, has_printed);
    has_printed = true;
}

void namespaces_print_json(const struct link *link, struct text object)
{
    print_object_with("namespace", link->label.text[0] ? link->label.text : NULL, object);
}
