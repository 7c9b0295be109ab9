/* Buffers have three nested budgets: a connection's, a uid's and the daemon's. Bytes are charged
 * after they are buffered, so these are limits on beginning more. Each connection is assured a
 * little whatever the others hold, and above that its share shrinks as the budgets fill. */
#include "daemon/rpc/account.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Set aside for each connection, so that one that keeps up never suffers for those that do not. */
#define ASSURED_BYTES (32 * KIB)

/* A connection may take this many times what is still free: as the budget fills, the most
 * backlogged are the first to be refused. */
#define SHARE_OF_FREE 8

/* The buffers of all connections can have this much without counting toward --max-total-memory.
 * They can also take half of what timers leave free of it, which does count. */
#define UNCOUNTED_BYTES (24 * MIB)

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
        account->service = service;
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

void account_recount(struct account *account, size_t before, size_t after)
{
    struct service *service = account->service;
    account->buffered += after - before;
    service->buffered += after - before;
    if (service->buffered <= UNCOUNTED_BYTES && service->buffer_quota.used == 0)
        return;
    quota_refund(&service->buffer_quota, service->buffer_quota.used);
    if (service->buffered > UNCOUNTED_BYTES)
        quota_force(&service->buffer_quota, service->buffered - UNCOUNTED_BYTES);
}

static uint64_t left_of(uint64_t limit, uint64_t taken)
{
    return limit > taken ? limit - taken : 0;
}

static uint64_t limit_of_all(const struct service *service)
{
    const struct quota_pool *pool = service->buffer_quota.pool;
    const uint64_t others = pool->used - service->buffer_quota.used;
    return UNCOUNTED_BYTES + left_of(pool->limit_total, others) / 2;
}

bool account_overdraws_daemon(const struct account *account, size_t used)
{
    return used >= ASSURED_BYTES && account->service->buffered >= limit_of_all(account->service);
}

static uint64_t free_bytes(const struct account *account)
{
    const struct service *service = account->service;
    const uint64_t of_all = limit_of_all(service);
    const uint64_t assured = (uint64_t)account->connections * ASSURED_BYTES;
    /* One uid leaves a quarter for the others. */
    const uint64_t of_user = MIN(left_of(LIMIT_USER_BUFFER_BYTES, assured), of_all / 4 * 3);
    return MIN(left_of(of_all, service->buffered), left_of(of_user, account->buffered));
}

bool account_has_room(const struct account *account, size_t used, size_t more)
{
    if (used < ASSURED_BYTES)
        return true;
    return used + more <= LIMIT_CONNECTION_BUFFER_BYTES &&
           used + more <= left_of(free_bytes(account), more) * SHARE_OF_FREE;
}
