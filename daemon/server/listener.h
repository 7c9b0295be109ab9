/* Accepts connections, and turns them away with a reason when descriptors run out. */
#pragma once

struct event_base;
struct listener;

/* Borrows the listening descriptor, and hands each client's over to `take`. NULL, with errno set,
 * on failure. */
struct listener *listener_new(struct event_base *base, int descriptor,
                              void (*take)(void *context, int client), void *context);
void listener_free(struct listener *listener);
