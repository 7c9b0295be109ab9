#include "daemon/rpc/account.h"

#include <inttypes.h>
#include <stdlib.h>

/* Set aside for each connection, so that one that keeps up never suffers for those that do not. */
#define ASSURED_BYTES (32 * KIB)

/* A connection may take this many times what is still free: as the budget fills, the most
 * backlogged are the first to be refused. */
#define SHARE_OF_FREE 8

struct account *account_open(struct service *service, uint32_t uid, struct fault *fault)
{
    const struct table_key key =
        table_key(&service->accounts, (struct text){(const char *)&uid, sizeof uid});
    struct account *account = table_lookup(&service->accounts, key);
    if (!account) {
        account = calloc(1, sizeof *account);
        if (!account) {
            (void)REFUSE_NO_MEMORY(fault);
            return NULL;
        }
        list_init(&account->waiting);
        table_label(&service->accounts, account, key);
        table_insert(&service->accounts, &account->link);
    }
    if (account->connections >= service->options.max_connections) {
        fault_set(fault, FAULT_LIMIT, NULL,
                  "uid %" PRIu32 " is at its limit of %" PRIu32
                  " connections; close some, or raise --max-connections",
                  uid, service->options.max_connections);
        return NULL;
    }
    account->connections++;
    return account;
}

void account_close(struct service *service, struct account *account)
{
    if (--account->connections > 0)
        return;
    table_remove(&service->accounts, &account->link);
    free(account);
}

bool account_has_room(const struct account *account, size_t used, size_t more)
{
    if (used < ASSURED_BYTES)
        return true;
    const size_t taken = account->buffered + more + account->connections * ASSURED_BYTES;
    return used + more <= LIMIT_CONNECTION_BUFFER_BYTES && taken < LIMIT_USER_BUFFER_BYTES &&
           used + more <= (LIMIT_USER_BUFFER_BYTES - taken) * SHARE_OF_FREE;
}
