/* The methods that carry a namespace's state out and in. */
#include "daemon/rpc/methods/call.h"
#include "daemon/rpc/service.h"
#include "proto/emit.h"

enum {
    MATCH,
    CURSOR
};

enum {
    RECORDS,
    DRY_RUN
};

static const struct param export_params[] = {
    [MATCH] = PARAM("match", PARAM_PATTERN),
    [CURSOR] = PARAM("cursor", PARAM_STRING),
};

static const struct param import_params[] = {
    [RECORDS] = PARAM("records", PARAM_ARRAY, .is_required = true),
    [DRY_RUN] = PARAM("dry_run", PARAM_BOOLEAN),
};

static enum call_status step_export(struct call *call)
{
    struct export *export = &call->task.transferring.export;
    const bool goes_on = export_step(export, &call->out);
    /* A page has at least one record, which can itself be too large. */
    const bool fits = export->count > 1 || call_check_room(call, NULL);
    if (goes_on && fits && call_has_room(call))
        return CALL_CONTINUES;
    EMIT(&call->out, "],\"cursor\":");
    export_end(export, &call->out);
    EMIT(&call->out, "}");
    return fits ? CALL_ANSWERED : CALL_REFUSED;
}

static enum call_status export_namespace(struct call *call, const struct arguments *arguments)
{
    struct transferring *task = &call->task.transferring;
    *task = (struct transferring){.listing.work = step_export};
    const bool began = export_begin(&task->export, call->space, argument_text(arguments, MATCH),
                                    argument_text(arguments, CURSOR), &call->fault);
    return began ? listing_begin(call, TEXT("{\"records\":[")) : CALL_REFUSED;
}

static enum call_status step_import(struct call *call)
{
    struct transferring *task = &call->task.transferring;
    if (!task->importer)
        task->importer = importer_new(call->owner, call->service->options.zones, task->records,
                                      task->is_dry_run);
    if (!task->importer)
        return CALL_REFUSE_NO_MEMORY(call);
    /* One record can be as large as many requests. */
    call->service->effort += EFFORT_SYSTEM_CALL;
    const enum importer_status status = importer_step(task->importer, &call->fault);
    if (status == IMPORTER_CONTINUES)
        return CALL_CONTINUES;
    const size_t count = importer_count(task->importer);
    importer_free(task->importer);
    return status == IMPORTER_ENDED ? call_answer_count(call, count) : CALL_REFUSED;
}

static enum call_status import_namespace(struct call *call, const struct arguments *arguments)
{
    call->task.transferring = (struct transferring){
        .listing.work = step_import,
        .records = argument_text(arguments, RECORDS),
        .is_dry_run = argument_number(arguments, DRY_RUN),
    };
    return listing_begin(call, TEXT(""));
}

const struct method namespace_methods[] = {
    {METHOD("namespace.export", export_namespace), TAKING(export_params)},
    {METHOD("namespace.import", import_namespace), TAKING(import_params), .is_held = true},
    {.handle = NULL},
};
