#include "daemon/rpc/lease.h"

#include "daemon/core/state/jobs/job.h"

struct held_lease {
    struct tenant *tenant; /* one that has had a job is never freed */
    uint64_t job_number;
    uint64_t ticket;
};

void lease_hold(struct tenant *tenant, struct job *job, uint64_t ticket)
{
    struct service *service = tenant->service;
    if (!service_awaits(service, ticket))
        return;
    const struct held_lease held = {tenant, job->number, ticket};
    if (spool_add(&service->held_leases, (struct text){(const char *)&held, sizeof held}))
        job_hold_lease(job);
}

void lease_start_released(struct service *service)
{
    for (struct held_lease held; service->held_leases.length > 0;) {
        memcpy(&held, spool_front(&service->held_leases), sizeof held);
        if (service_awaits(service, held.ticket))
            return;
        spool_consume(&service->held_leases, sizeof held);
        struct job *job = job_find(held.tenant->space, held.job_number);
        if (job) {
            job_start_lease(job);
            tenant_wake(held.tenant);
        }
    }
}
