/* An intrusive circular list. A link that is in no list points at itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define LIST_FOR_EACH(link, head)                                                                  \
    for (struct list * (link) = (head)->next; (link) != (head); (link) = (link)->next)

struct list {
    struct list *previous;
    struct list *next;
};

static inline void list_init(struct list *link)
{
    link->previous = link;
    link->next = link;
}

/* For a link, rather than a head: whether it is in no list. */
static inline bool list_is_empty(const struct list *head)
{
    return head->next == head;
}

/* Harmless if the link is in no list. */
static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

/* Moves the link, from whatever list it is in, to the end of this one. */
static inline void list_append(struct list *head, struct list *link)
{
    list_remove(link);
    link->previous = head->previous;
    link->next = head;
    head->previous->next = link;
    head->previous = link;
}

/* Moves all the links of `other` to the end of this list. */
static inline void list_append_all(struct list *head, struct list *other)
{
    if (list_is_empty(other))
        return;
    other->next->previous = head->previous;
    other->previous->next = head;
    head->previous->next = other->next;
    head->previous = other->previous;
    list_init(other);
}

/* Unlinks the first of a list that is not empty. */
static inline struct list *list_take_first(struct list *head)
{
    struct list *first = head->next;
    head->next = first->next;
    head->next->previous = head;
    list_init(first);
    return first;
}
