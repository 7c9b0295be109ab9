/* What the daemon takes and sends is what its OpenRPC document says. */
#include <unistd.h>

#include "tests/integration/daemon/openrpc.h"
#include "tests/integration/daemon/scene.h"

static bool has_type(const json_t *value, const char *type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null",
    };
    return strcmp(type, names[json_typeof(value)]) == 0 ||
           (json_is_integer(value) && strcmp(type, "number") == 0);
}

static bool contains(const json_t *array, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value))
            return true;
    return false;
}

/* Stricter than JSON Schema: a member that is not described fails too. */
static void check_shape(json_t *value, const json_t *schema)
{
    schema = openrpc_resolve(schema);
    const json_t *types = json_object_get(schema, "type");
    bool fits = json_is_string(types) && has_type(value, json_string_value(types));
    for (size_t i = 0; i < json_array_size(types); i++)
        fits |= has_type(value, json_string_value(json_array_get(types, i)));
    const json_t *words = json_object_get(schema, "enum");
    if (!fits || (words && !contains(words, value)))
        test_fail("%s is not %s", json_show(value), json_show(schema));

    size_t index;
    json_t *part;
    json_array_foreach (json_object_get(schema, "required"), index, part)
        json_at(value, json_string_value(part));
    const json_t *items = json_object_get(schema, "items");
    json_array_foreach (items ? value : NULL, index, part)
        check_shape(part, items);
    const json_t *properties = json_object_get(schema, "properties");
    const char *key;
    json_object_foreach (properties ? value : NULL, key, part)
        check_shape(part, json_at(properties, key));
}

static void check_notification(const json_t *message)
{
    const json_t *described =
        openrpc_find(json_at(openrpc(), "x-notifications"), string_at(message, "method"));
    const json_t *params = json_at(described, "params");
    const char *key;
    json_t *part;
    json_object_foreach (json_at(message, "params"), key, part)
        check_shape(part, json_at(openrpc_find(params, key), "schema"));
    size_t index;
    json_array_foreach (params, index, part) {
        const json_t *param = openrpc_resolve(part);
        if (json_is_true(json_at(param, "required")))
            json_at(json_at(message, "params"), string_at(param, "name"));
    }
}

TEST(discover_returns_the_document)
{
    ck_assert(json_equal(call(bare_scene(), "rpc.discover", "{}"), openrpc()));
}

TEST(every_methods_result_and_notifications_have_the_described_shape)
{
    const char *const script[][2] = {
        {"namespace.use", test_format("{'uid':%u}", (unsigned)geteuid())},
        {"subscribe", "{'changes':true,'runs':true,'since':0}"},
        {"clock.create", "{'name':'m','manual':true}"},
        {"timer.set", "{'name':'g/t','clock':'m','after':1,'every':2,'times':99,'missed':'skip',"
                      "'grace':3,'jitter':0.1,'priority':1,'payload':{},'retain':1,'queue':'q',"
                      "'history':2,'backoff':99,'retry_jitter':1,'failure_queue':'f'}"},
        {"timer.set", "{'name':'g/t','after':5,'if_exists':'update','payload':1}"},
        {"timer.set", "{'name':'d','rest':1,'queue':'r','dry_run':true}"},
        {"timer.set", "{'name':'d','rest':1,'queue':'r'}"},
        {"timer.set", "{'name':'e','boot':1}"},
        {"timer.edit", "{'name':'d','rest':99,'unset':['history']}"},
        {"timer.set", "{'name':'a','at':4102444800,'every':1,'until':4102444809,'tz':'UTC'}"},
        {"timer.set", "{'name':'b','cron':'0 0 29 2 *'}"},
        {"timer.set", "{'name':'c','calendar':'2100-01-01'}"},
        {"timer.restart", "{'name':'g/t'}"},
        {"timer.shift", "{'name':'g/t','by':1}"},
        {"timer.trigger", "{'name':'a'}"},
        {"clock.tick", "{'name':'m','delta':20}"},
        {"job.take", "{'queue':'q'}"},
        {"job.touch", "{'job':'%s','progress':1}"},
        {"timer.get", "{'name':'g/t'}"},
        {"job.retry", "{'job':'%s','result':1}"},
        {"timer.get", "{'name':'g/t'}"},
        {"timer.retry", "{'name':'g/t'}"},
        {"job.release", "{'job':'%s'}"},
        {"job.ack", "{'job':'%s'}"},
        {"timer.trigger", "{'name':'g/t'}"},
        {"timer.abort", "{'name':'g/t'}"},
        {"job.fail", "{'job':'%s'}"},
        {"job.take", "{'queue':'k','confirm':true,'host':'h','labels':['l']}"},
        {"queue.set", "{'queue':'k','concurrency':5,'rate':9,'burst':9,'key_concurrency':1}"},
        {"timer.set", "{'name':'k','follows':'h','queue':'k','key':'k','runs_on':'l','overlap':2,"
                      "'max_age':99,'alert_after':2,'alert_every':1,'alert_recovery':true,"
                      "'failure_queue':'f','description':'d','source':'/s','history':3}"},
        {"timer.get", "{'name':'k'}"},
        {"timer.set",
         "{'name':'h','every':99,'queue':'k','start':4102444800,'jitter':1,'fixed_jitter':true}"},
        {"timer.trigger", "{'name':'h'}"},
        {"job.ack", "{'job':'%s','ran_for':1}"},
        {"job.touch", "{'job':'%s'}"},
        {"timer.get", "{'name':'k'}"},
        {"queue.pause", "{'queue':'k','resume_after':99}"},
        {"job.skip", "{'job':'%s'}"},
        {"timer.runs", "{'name':'k'}"},
        {"queue.resume", "{'queue':'k'}"},
        {"timer.runs", "{'name':'g/t'}"},
        {"clock.tick", "{'name':'m','delta':0,'frame':9}"},
        {"namespace.export", "{}"},
        {"namespace.import", "{'records':[]}"},
        {"group.pause", "{'group':'g'}"},
        {"timer.pause", "{'name':'a'}"},
        {"timer.get", "{'name':'g/t'}"},
        {"timer.list", "{}"},
        {"group.list", "{}"},
        {"queue.list", "{}"},
        {"clock.list", "{}"},
        {"timer.resume", "{'name':'a'}"},
        {"group.resume", "{'group':'g'}"},
        {"clock.pause", "{'name':'m'}"},
        {"clock.resume", "{'name':'m'}"},
        {"clock.scale", "{'name':'m','scale':0.5}"},
        {"clock.get", "{'name':'realtime'}"},
        {"timer.cancel", "{'name':'a'}"},
        {"group.delete", "{'group':'g'}"},
        {"clock.delete", "{'name':'m'}"},
        {"unsubscribe", "{'subscription':1}"},
        {"schedule.preview", "{'cron':'@daily'}"},
        {"namespace.list", "{}"},
        {"namespace.release", "{}"},
        {"daemon.info", "{}"},
        {"daemon.stats", "{}"},
        {"rpc.discover", "{}"},
    };
    const json_t *methods = json_at(openrpc(), "methods");
    json_t *called = json_parse(TEXT("{}"));
    json_t *heard = json_parse(TEXT("{}"));
    struct client *client = bare_scene();
    const char *job = NULL;
    for (size_t i = 0; i < COUNT_OF(script); i++) {
        const char *method = script[i][0];
        json_object_set(called, method, json_true());
        if (geteuid() != 0 &&
            (!strcmp(method, "namespace.list") || !strcmp(method, "namespace.release")))
            continue;
        check_shape(call(client, method, script[i][1], job),
                    json_at(openrpc_find(methods, method), "result.schema"));
        for (size_t left = pending_events(client); left > 0; left--) {
            const json_t *message = next_event(client);
            check_notification(message);
            json_object_set(heard, string_at(message, "method"), json_true());
            if (json_object_get(json_at(message, "params"), "job"))
                job = string_at(message, "params.job");
        }
    }
    /* All but daemon.advance, which needs a daemon of its own. */
    ck_assert_uint_eq(json_object_size(called) + 1, json_array_size(methods));
    /* All but events.dropped. */
    ck_assert_uint_eq(json_object_size(heard) + 1,
                      json_array_size(json_at(openrpc(), "x-notifications")));
}
