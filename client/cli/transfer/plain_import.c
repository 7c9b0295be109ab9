#include "client/cli/transfer/plain_import.h"

#include <inttypes.h>
#include <stdlib.h>

#include "client/cli/schedule/param_set.h"
#include "client/cli/schedule/words.h"
#include "client/cli/text/when.h"
#include "proto/instant.h"
#include "proto/name.h"

#define UPDATED_PARAMS (PARAM_BIT(EVERY) | PARAM_BIT(PAYLOAD))

/* What the reply to an entry needs to know of it. */
struct request {
    uint64_t line;
    bool may_be_over;   /* it is a calendar with a good `until` */
    json_t *definition; /* [name, entry], if a later entry may depend on this one */
};

struct plain {
    struct pass *pass;
    struct pipeline pipeline;
    struct request sent[PIPELINE_WINDOW + 1]; /* a ring */
    uint64_t sent_count;
    struct buffer params;

    /* For each name: null until an entry for it is sent, then true, and then the entry itself if
     * the daemon says that it would make a new timer. */
    json_t *dependent;
};

bool plain_check(struct text entry, json_t *dependent, struct fault *fault)
{
    const struct text policy = scan_find(entry, "if_exists");
    if (scan_type_of(scan_find(entry, "name")) != SCAN_STRING)
        return REFUSE_VALUE(fault, "a timer needs a \"name\", which is a string");
    if (field_exists(entry, "if_exists") &&
        !words_have(if_exists_words, text_of(field_phrase(entry, "if_exists").text)))
        return REFUSE_VALUE(fault, "if_exists must be replace, update, keep, ensure or error");
    if (field_exists(entry, "dry_run") && !text_equal(scan_find(entry, "dry_run"), TEXT("false")))
        return REFUSE_VALUE(fault, "with dry_run, this timer would not be set; remove it");
    AUTO(buffer) name = bare_of(scan_find(entry, "name"));
    if (!name_check(buffer_text(&name), fault))
        return false;
    if (value_is(policy, "update") || value_is(policy, "error"))
        json_object_set_nocheck(dependent, string_of(&name), json_null());
    return true;
}

static void skip(struct pass *pass, uint64_t line)
{
    if (!pass->is_check && pass->skipped++ < PROBLEMS_SHOWN)
        complain("line %" PRIu64 ": skipped, since the last date that its until allows has passed",
                 line);
}

static void take_reply(void *context, uint64_t tag, const struct timerd_event *reply)
{
    struct plain *plain = context;
    struct request *request = &plain->sent[tag % COUNT_OF(plain->sent)];
    plain->pass->imported += pass_is_accepted(reply);
    if (reply->status == TIMERD_OK) {
        const struct text result = text_of(reply->json);
        if (request->definition &&
            (field_is(result, "outcome", "created") || field_is(result, "outcome", "replaced")))
            json_object_set_nocheck(plain->dependent,
                                    json_string_value(json_array_get(request->definition, 0)),
                                    json_array_get(request->definition, 1));
    } else if (request->may_be_over && strcmp(pipeline_blamed(reply).text, "until") == 0) {
        skip(plain->pass, request->line);
    } else {
        problems_note(&plain->pass->problems, request->line, status_for(reply->status),
                      reply->message ? reply->message : "refused");
    }
    json_decref(request->definition);
    request->definition = NULL;
}

static void send_params(struct plain *plain, struct request request)
{
    plain->sent[plain->sent_count % COUNT_OF(plain->sent)] = request;
    pipeline_send(&plain->pipeline, "timer.set", object_text(&plain->params), plain->sent_count++);
    plain->params.length = 0;
}

static bool read_instant(struct text value, struct instant *instant)
{
    struct word_room room;
    return value.bytes &&
           instant_parse(scan_type_of(value) == SCAN_STRING ? scan_word(value, &room) : value,
                         instant, &(struct fault){0});
}

/* NEVER if there is none, or if only the daemon can say what is wrong with it. */
static nanos until_of(struct text entry)
{
    struct instant instant;
    if (!read_instant(scan_find(entry, "until"), &instant))
        return NEVER;
    if (!instant.needs_zone)
        return instant.time;
    const struct phrase zone = field_phrase(entry, "tz");
    const struct when_context context = {zone.text[0] ? zone.text : "local", 0, LOOK_AHEAD};
    struct when when;
    return when_parse("until", field_phrase(entry, "until").text, context, &when) ? when.time
                                                                                  : NEVER;
}

static bool reads_local_zone(struct text entry, uint64_t given)
{
    struct instant at = {0};
    struct instant until = {0};
    read_instant(scan_find(entry, "at"), &at);
    read_instant(scan_find(entry, "until"), &until);
    return (given & ZONED_PARAMS || at.needs_zone || until.needs_zone) &&
           (!(given & PARAM_BIT(TZ)) || field_is(entry, "tz", "local"));
}

/* The daemon cannot check an entry against a timer that an earlier one has yet to set. So an update
 * is checked as that earlier entry, with the changes made. False if the entry is no such case. */
static bool check_as_sequel(struct plain *plain, uint64_t line, struct text entry,
                            struct text earlier)
{
    struct problems *problems = &plain->pass->problems;
    if (field_is(entry, "if_exists", "error")) {
        problems_note(problems, line, STATUS_EXISTS, "an earlier line sets this timer already");
        return true;
    }
    if (!field_is(entry, "if_exists", "update"))
        return false;
    if (field_exists(entry, "every") && !field_exists(earlier, "every")) {
        problems_note(problems, line, STATUS_REFUSED,
                      "every: an earlier line sets this timer with no period to update");
    } else {
        const uint64_t updated = param_set_of(entry) & UPDATED_PARAMS;
        param_set_copy(&plain->params, earlier, ~(updated | PARAM_BIT(DRY_RUN)));
        param_set_copy(&plain->params, entry, updated | OTHER_MEMBERS);
        put_json(&plain->params, "dry_run", TEXT("true"));
        send_params(plain, (struct request){.line = line});
    }
    return true;
}

/* True if that has settled the entry. */
static bool follow_name(struct plain *plain, struct request *request, struct text entry)
{
    const struct phrase name = field_phrase(entry, "name");
    if (json_is_null(json_object_get(plain->dependent, name.text)))
        json_object_set_nocheck(plain->dependent, name.text, json_true());
    else if (json_object_get(plain->dependent, name.text))
        pipeline_drain(&plain->pipeline);
    else
        return false;
    const char *earlier = json_string_value(json_object_get(plain->dependent, name.text));
    if (earlier && check_as_sequel(plain, request->line, entry, text_of(earlier)))
        return true;
    if (!earlier || !field_is(entry, "if_exists", "keep"))
        request->definition = allocated(json_pack("[ss%]", name.text, entry.bytes, entry.length));
    return false;
}

void plain_add(struct plain *plain, uint64_t line, struct text entry)
{
    struct pass *pass = plain->pass;
    const uint64_t given = param_set_of(entry);
    const nanos until = until_of(entry);
    struct request request = {line, until != NEVER && given & CALENDAR_PARAMS, NULL};
    if (until != NEVER && until < moment_now()) {
        skip(pass, line);
        return;
    }
    if (pass->is_check && json_object_size(plain->dependent) > 0 &&
        follow_name(plain, &request, entry))
        return;
    const bool names_zone = pass->zone && reads_local_zone(entry, given);
    param_set_copy(&plain->params, entry, ~(PARAM_BIT(DRY_RUN) | (names_zone ? PARAM_BIT(TZ) : 0)));
    put_string(&plain->params, "tz", names_zone ? pass->zone : NULL);
    put_flag(&plain->params, "dry_run", pass->is_check);
    send_params(plain, request);
}

struct plain *plain_begin(struct pass *pass, json_t *dependent)
{
    struct plain *plain = allocated(calloc(1, sizeof *plain));
    plain->pass = pass;
    plain->dependent = dependent;
    plain->pipeline.link = pass->link;
    plain->pipeline.take = take_reply;
    plain->pipeline.context = plain;
    return plain;
}

void plain_end(struct plain *plain)
{
    pipeline_drain(&plain->pipeline);
    for (size_t i = 0; i < COUNT_OF(plain->sent); i++)
        json_decref(plain->sent[i].definition);
    buffer_free(&plain->params);
    free(plain);
}
