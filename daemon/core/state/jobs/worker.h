/* A worker is one connection's order for the jobs of one queue. While it has room, it stands in the
 * queue's line, and goes to the back each time that it is served. It lasts until it has stopped
 * taking and has no job left. */
#pragma once

#include "daemon/core/state/jobs/job.h"

struct reach;

struct worker {
    struct table_link link;
    struct post {
        struct owner *owner;
        struct queue *queue;
    } post;
    uint32_t prefetch;
    uint32_t job_count;
    bool confirms;
    uint8_t road_count;
    struct road **roads; /* one for each label, while it is taking */
    const char *host;
    struct list jobs;
    struct list in_line; /* in its queue's line or unmatched, or its owner's resting */
    struct list owned;
};

struct order {
    uint32_t prefetch; /* how many jobs to keep assigned; 0 stops */
    bool confirms;     /* it begins a job only once its first touch has been answered */
    struct text host;  /* for its runs, and a label too; or absent */
    const struct text *labels;
    size_t label_count; /* up to LIMIT_LABELS */
};

/* Replaces the owner's order on this queue. step_once does the assigning. */
bool worker_take(struct owner *owner, struct text name, const struct order *order,
                 uint64_t *waiting, struct fault *fault);
void worker_stop(struct worker *worker);

void worker_reach(const struct worker *worker, struct reach *reach);

/* A silent owner gets no job that a responsive worker could take. */
void worker_set_silent(struct owner *owner, bool silent);

/* Makes a job that no connection holds the owner's, if there is memory for that. */
void worker_adopt_job(struct owner *owner, struct job *job);

void worker_destroy(void *worker);

void worker_give_job(struct worker *worker, struct job *job);
void worker_take_back_job(struct worker *worker, struct job *job);

/* Puts it in line or takes it out, or frees it if it has stopped and has no job. */
void worker_reconsider(struct worker *worker);
