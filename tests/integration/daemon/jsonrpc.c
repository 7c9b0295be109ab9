/* The cases of the JSON-RPC 2.0 specification, with this daemon's methods, and the error table. */
#include "tests/integration/daemon/scene.h"

#define INVALID "{'jsonrpc':'2.0','id':null,'error':{'code':-32600}}"
#define UNPARSED "{'jsonrpc':'2.0','id':null,'error':{'code':-32700}}"
#define STATS "'jsonrpc':'2.0','method':'daemon.stats'"

struct exchange {
    const char *request;
    const char *reply; /* NULL for none */
};

static void check_exchanges(const struct exchange *exchanges, size_t count)
{
    struct client *client = bare_scene();
    for (size_t i = 0; i < count; i++) {
        send_line(client, "%s\n{" STATS ",'id':'end'}", exchanges[i].request);
        if (exchanges[i].reply)
            expect_json(next_message(client), "%s", exchanges[i].reply);
        expect_json(next_message(client), "{'id':'end'}");
    }
}

TEST(single_requests)
{
    static const struct exchange exchanges[] = {
        {"{" STATS ",'id':3}", "{'jsonrpc':'2.0','id':3,'result':{},'error':'<absent>'}"},
        {"{" STATS "}", NULL},
        {"{'jsonrpc':'2.0','method':'foobar'}", NULL},
        {"{'jsonrpc':'2.0','method':'timer.set','params':{'bad':1}}", NULL},
        {"{'jsonrpc':'2.0','method':'foobar','id':'1'}", "{'id':'1','error':{'code':-32601}}"},
        {"{'jsonrpc':'2.0','method':'','id':1}", "{'id':1,'error':{'code':-32601}}"},
        {"{'jsonrpc':'2.0','method':'daemon.info\\u0000','id':1}", "{'error':{'code':-32601}}"},
        {"{'jsonrpc':'2.0','method':'foobar,'params':'bar','baz]", UNPARSED},
        {"{'jsonrpc':'2.0','method':1,'params':'bar'}", INVALID},
        {"{'jsonrpc':'2.0','method':'timer.get','params':['t'],'id':4}",
         "{'id':4,'error':{'code':-32602}}"},
        {"{" STATS ",'params':'bar','id':5}", "{'error':{'code':-32600}}"},
        {"{'method':'daemon.stats','id':6}", "{'error':{'code':-32600}}"},
        {"{'jsonrpc':'1.0','method':'daemon.stats','id':6}", "{'error':{'code':-32600}}"},
        {"{'jsonrpc':2.0,'method':'daemon.stats','id':6}", "{'error':{'code':-32600}}"},
        {"{'jsonrpc':'2.0','id':7}", "{'error':{'code':-32600}}"},
        {"{}", INVALID},
        {"1", INVALID},
        {"null", INVALID},
        {"'daemon.info'", INVALID},
    };
    check_exchanges(exchanges, COUNT_OF(exchanges));
}

TEST(ids_come_back_as_they_were_sent)
{
    static const struct exchange exchanges[] = {
        {"{" STATS ",'id':null}", "{'id':null,'result':{}}"},
        {"{" STATS ",'id':0}", "{'id':0,'result':{}}"},
        {"{" STATS ",'id':-1.5}", "{'id':-1.5,'result':{}}"},
        {"{" STATS ",'id':9223372036854775807}", "{'id':9223372036854775807}"},
        {"{" STATS ",'id':''}", "{'id':'','result':{}}"},
        {"{" STATS ",'id':'\\u0000é\\n\\\\'}", "{'id':'\\u0000é\\n\\\\'}"},
        {"{" STATS ",'id':true}", INVALID},
        {"{" STATS ",'id':[1]}", INVALID},
        {"{" STATS ",'id':{}}", INVALID},
    };
    check_exchanges(exchanges, COUNT_OF(exchanges));
}

TEST(batches)
{
    static const struct exchange exchanges[] = {
        {"[{" STATS ",'id':'1'},{'jsonrpc':'2.0','method']", UNPARSED},
        {"[]", INVALID},
        {"[1]", "[" INVALID "]"},
        {"[1,2,3]", "[" INVALID "," INVALID "," INVALID "]"},
        {"[[{" STATS ",'id':1}]]", "[" INVALID "]"},
        {"[{" STATS ",'id':1}]", "[{'id':1,'result':{}}]"},
        {"[{" STATS "},{'jsonrpc':'2.0','method':'notify_hello','params':[7]}]", NULL},
        {"[{" STATS ",'id':'1'},{" STATS "},{" STATS ",'id':'2'},{'foo':'boo'},"
         "{'jsonrpc':'2.0','method':'foo.get','params':{'name':'myself'},'id':'5'},"
         "{" STATS ",'id':'9'},{" STATS "}]",
         "[{'id':'1','result':{}},{'id':'2','result':{}}," INVALID
         ",{'id':'5','error':{'code':-32601}},{'id':'9','result':{}}]"},
    };
    check_exchanges(exchanges, COUNT_OF(exchanges));
}

TEST(a_batch_goes_on_past_an_error_and_through_sliced_requests)
{
    struct client *client = bare_scene();
    fill(client, "t", 10000, "'after':'1h','lifetime':'memory'");
    send_line(client, "[{'jsonrpc':'2.0','id':1,'method':'timer.pause','params':{'match':'t*'}},"
                      "{'jsonrpc':'2.0','id':2,'method':'timer.get','params':{'name':'none'}},"
                      "{'jsonrpc':'2.0','method':'timer.cancel','params':{'match':'t*'}},"
                      "{'jsonrpc':'2.0','id':3,'method':'daemon.stats'}]");
    expect_json(next_reply(client),
                "[{'id':1,'result':{'count':10000}},{'id':2,'error':{'code':1}},"
                "{'id':3,'result':{'timers':0}}]");
}

TEST(each_kind_of_error_has_its_code)
{
    struct client *client = bare_scene();
    call(client, "timer.set", "{'name':'t','after':9999,'queue':'q'}");
    call(client, "timer.trigger", "{'name':'t'}");
    const struct {
        const char *kind;
        int code;
        const char *method;
        const char *params;
    } cases[] = {
        {"parse_error", -32700, "timer.get", "{"},
        {"invalid_request", -32600, "timer.get", "7"},
        {"unknown_method", -32601, "timer.got", "{}"},
        {"invalid_params", -32602, "timer.get", "{}"},
        {"not_found", 1, "timer.get", "{'name':'u'}"},
        {"exists", 2, "timer.set", "{'name':'t','after':1,'if_exists':'error'}"},
        {"limit", 3, "timer.get", repeat(" ", MIB)},
        {"busy", 7, "timer.trigger", "{'name':'t'}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *reply = try_call(client, cases[i].method, "%s", cases[i].params);
        ck_assert_uint_gt(strlen(expect_error(reply, cases[i].kind, NULL)), 10);
        ck_assert_int_eq(integer_at(reply, "error.code"), cases[i].code);
    }
}
