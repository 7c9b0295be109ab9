/* What one uid's connections take up between them. */
#pragma once

#include "daemon/rpc/service.h"

struct account {
    struct table_link link;
    uint32_t uid;
    uint32_t connections;
    struct service *service;
    size_t buffered;
    /* Half-read lines could fill the budget and none ever finish, so one session may go over. */
    struct session *overdrawn;
    struct list waiting; /* sessions that want to be that one */
};

/* Counts one more connection of the uid. NULL if refused. */
struct account *account_open(struct service *service, uint32_t uid, struct fault *fault);
void account_close(struct service *service, struct account *account);

/* Call when the bytes that one of its connections has buffered change. */
void account_recount(struct account *account, size_t before, size_t after);

/* Whether a connection that has `used` bytes of the budget may take `more` as well. */
bool account_has_room(const struct account *account, size_t used, size_t more);

/* Whether such a connection has more than is assured to it, while the daemon has no more to give.
 */
bool account_overdraws_daemon(const struct account *account, size_t used);
