#include "client/cli/schedule/pipeline.h"

#define MOST_BYTES (4 * MIB)

static void take_reply(struct pipeline *pipeline)
{
    const struct timerd_event *reply;
    if (link_check(pipeline->link, timerd_next(pipeline->link->timerd, -1, &reply)) !=
        STATUS_DONE) {
        link_end(pipeline->link);
    } else if (reply && reply->type == TIMERD_EVENT_REPLY) {
        const size_t place = pipeline->answered++ % PIPELINE_WINDOW;
        pipeline->bytes -= pipeline->awaited[place].bytes;
        pipeline->take(pipeline->context, pipeline->awaited[place].tag, reply);
    }
}

bool pipeline_drain(struct pipeline *pipeline)
{
    while (pipeline->link->timerd && pipeline->answered < pipeline->sent)
        take_reply(pipeline);
    return pipeline->link->timerd != NULL;
}

bool pipeline_send(struct pipeline *pipeline, const char *method, const char *params, uint64_t tag)
{
    struct link *link = pipeline->link;
    while (link->timerd &&
           (pipeline->sent - pipeline->answered == PIPELINE_WINDOW || pipeline->bytes > MOST_BYTES))
        take_reply(pipeline);
    if (!link->timerd)
        return false;
    const int64_t request = timerd_send(link->timerd, method, params);
    if (request > 0) {
        const size_t place = pipeline->sent++ % PIPELINE_WINDOW;
        pipeline->awaited[place].tag = tag;
        pipeline->awaited[place].bytes = strlen(params);
        pipeline->bytes += pipeline->awaited[place].bytes;
    } else if (request != TIMERD_DISCONNECTED) {
        pipeline->take(pipeline->context, tag,
                       &(struct timerd_event){.type = TIMERD_EVENT_REPLY,
                                              .status = (int32_t)request,
                                              .json = "{}",
                                              .message = timerd_error_message(link->timerd)});
    } else if (pipeline_drain(pipeline)) {
        /* The replies that came before the loss still count. */
        link_check(link, request);
        link_end(link);
    }
    return link->timerd != NULL;
}

struct phrase pipeline_blamed(const struct timerd_event *reply)
{
    return field_phrase(scan_find(text_of(reply->json), "data"), "param");
}
