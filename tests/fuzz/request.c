/* Whole connections, through rpc and the core, on a made-up transport, clock and store. Whatever
 * comes in, only JSON-RPC goes out, requests are answered in order, and the connection goes on. */
#include <jansson.h>
#include <sys/uio.h>

#include "daemon/core/requests/record.h"
#include "daemon/rpc/output.h"
#include "daemon/rpc/session.h"
#include "daemon/rpc/turn.h"
#include "proto/reader.h"
#include "tests/fuzz/fuzz.h"

#define LAST_REQUEST "\n{\"jsonrpc\":\"2.0\",\"id\":\"last\",\"method\":\"daemon.info\"}"

enum {
    MOST_PASSES = 1000000,
    MOST_PASSES_IN_FAKE_TIME = 1000, /* an advance can rightly take for ever */
};

struct world {
    struct text input;
    struct buffer output;
    nanos uptime;
    uint64_t random;
    bool read_blocked;
    bool write_blocked;
    bool closed;
};

static void read_clocks(void *context, struct readings *kernel)
{
    struct world *world = context;
    world->uptime += 20 * MICROSECOND;
    *kernel = (struct readings){{world->uptime, world->uptime, 57 * YEAR + world->uptime}};
}

static const char *store_failure(void *context)
{
    (void)context;
    return NULL;
}

static ssize_t read_input(void *context, char *bytes, size_t size)
{
    struct world *world = context;
    if (world->input.length == 0)
        return TRANSPORT_GONE;
    world->read_blocked = fuzz_random(&world->random, 2) == 0;
    if (world->read_blocked)
        return TRANSPORT_WOULD_BLOCK;
    size_t length = 1 + fuzz_random(&world->random, size < 256 ? size : 256);
    length = length < world->input.length ? length : world->input.length;
    memcpy(bytes, read_bytes(&world->input, length).bytes, length);
    return (ssize_t)length;
}

static ssize_t write_output(void *context, const struct iovec *vectors, int count)
{
    struct world *world = context;
    const uint64_t choice = fuzz_random(&world->random, 8);
    world->write_blocked = choice == 0;
    if (world->write_blocked)
        return TRANSPORT_WOULD_BLOCK;
    const size_t before = world->output.length;
    for (int i = 0; i < count; i++)
        buffer_add(&world->output, (struct text){vectors[i].iov_base, vectors[i].iov_len});
    size_t written = world->output.length - before;
    REQUIRE(written > 0);
    if (choice == 1)
        written = 1 + fuzz_random(&world->random, written);
    world->output.length = before + written;
    return (ssize_t)written;
}

static void close_transport(void *context)
{
    ((struct world *)context)->closed = true;
}

static void commit(struct service *service)
{
    struct unsaved *unsaved = &service->options.core->unsaved;
    for (struct record record; record_take(unsaved, &record);)
        continue;
    unsaved->saved_ticket = unsaved_seal(unsaved);
    turn_store_changed(service);
}

/* False if it was stopped before the connection had ended. */
static bool serve(struct world *world, struct service *service)
{
    static const struct transport transport = {read_input, write_output, close_transport};
    struct session *session =
        session_open(service, &(struct peer){.uid = (uint32_t)fuzz_random(&world->random, 2)},
                     &transport, world, &(struct fault){0});
    REQUIRE(session);
    session_readable(session, false);
    for (int passes = 0; !world->closed; passes++) {
        REQUIRE(passes < MOST_PASSES);
        if (service->fake_time.is_on && passes == MOST_PASSES_IN_FAKE_TIME)
            break;
        if (world->read_blocked) {
            world->read_blocked = false;
            world->uptime += MILLISECOND << fuzz_random(&world->random, 8);
            session_readable(session, false);
        }
        if (!world->closed && world->write_blocked) {
            world->write_blocked = false;
            output_writable(session);
        }
        turn_pass(service);
        if (fuzz_random(&world->random, 2) == 0)
            commit(service);
    }
    const bool has_ended = world->closed;
    turn_stop(service);
    for (int passes = 0; turn_pass(service); passes++)
        REQUIRE(passes < MOST_PASSES);
    return has_ended;
}

static json_t *load(struct text text)
{
    return json_loadb(text.bytes, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

static bool member_is(const json_t *object, const char *key, const char *expected)
{
    const json_t *value = json_object_get(object, key);
    return text_equal((struct text){json_string_value(value), json_string_length(value)},
                      text_of(expected));
}

static void check_reply(const json_t *reply)
{
    const json_t *error = json_object_get(reply, "error");
    REQUIRE(member_is(reply, "jsonrpc", "2.0") && json_object_get(reply, "id"));
    REQUIRE(json_object_size(reply) == 3 && (error || json_object_get(reply, "result")));
    REQUIRE(!error || json_string_length(json_object_get(error, "message")) > 0);
    REQUIRE(!member_is(json_object_get(error, "data"), "kind", "internal"));
}

/* The id of a line that jansson cannot hold, for a huge number or half a surrogate in the id. */
static bool odd_line_has_id(struct text line, const json_t *id)
{
    json_error_t error;
    REQUIRE(!json_loadb(line.bytes, line.length, JSON_ALLOW_NUL, &error));
    REQUIRE(json_error_code(&error) == json_error_numeric_overflow ||
            strstr(error.text, "Unicode"));
    struct scanner scanner = scanner_of(line);
    REQUIRE(scan_value(&scanner).bytes && scan_finished(&scanner));
    json_t *own = load(scan_find(line, "id"));
    const bool has_id = json_equal(own, id);
    json_decref(own);
    return has_id;
}

/* Checks each line on the way to the next reply with that id. */
static void skip_to_reply(struct text *output, const json_t *id)
{
    for (bool found = false; !found;) {
        const struct text line = read_part(output, '\n');
        REQUIRE(output->bytes);
        json_t *message = load(line);
        if (!message) {
            found = odd_line_has_id(line, id);
        } else if (json_is_array(message)) {
            REQUIRE(json_array_size(message) > 0);
            for (size_t i = 0; i < json_array_size(message); i++)
                check_reply(json_array_get(message, i));
        } else if (json_object_get(message, "method")) {
            REQUIRE(json_is_object(json_object_get(message, "params")));
        } else {
            check_reply(message);
            found = json_equal(json_object_get(message, "id"), id);
        }
        json_decref(message);
    }
}

static void check_answered(struct text input, struct text output)
{
    while (input.bytes) {
        const struct text line = read_part(&input, '\n');
        json_t *request = text_has_byte(line, '\0') ? NULL : load(line);
        const json_t *id = json_object_get(request, "id");
        if (member_is(request, "jsonrpc", "2.0") && (json_is_integer(id) || json_is_string(id)) &&
            json_is_string(json_object_get(request, "method")))
            skip_to_reply(&output, id);
        json_decref(request);
    }
}

void fuzz_one(struct text input)
{
    struct buffer requests = {0};
    buffer_add(&requests, input);
    buffer_add(&requests, TEXT(LAST_REQUEST));
    struct world world = {
        .input = buffer_text(&requests), .uptime = HOUR, .random = fuzz_seed(input)};

    /* Now and then, so little memory that the limit is met. */
    struct core_options options = {
        .max_memory =
            fuzz_random(&world.random, 8) ? 64 * MIB : fuzz_random(&world.random, 16 * KIB),
        .max_total_memory = 1024 * MIB,
    };
    read_clocks(&world, &options.kernel);
    const nanos fake_time = memmem(requests.bytes, requests.length, "advance", 7) ? 57 * YEAR : 0;
    if (fake_time)
        options.kernel = fake_time_at_boot(fake_time);
    struct core *core = core_new(&options);
    struct zones *zones = zones_new("/usr/share/zoneinfo", "/usr/share/zoneinfo/Europe/Berlin");
    REQUIRE(core && zones);
    struct service *service = service_new(&(struct service_options){
        .core = core,
        .zones = zones,
        .max_connections = 1,
        .fake_time = fake_time,
        .wake_rights = &(struct wake_rights){0},
        .context = &world,
        .read_clocks = read_clocks,
        .store_failure = store_failure,
    });
    REQUIRE(service);

    if (serve(&world, service))
        check_answered(buffer_text(&requests), buffer_text(&world.output));

    turn_free_service(service);
    core_free(core);
    zones_free(zones);
    buffer_free(&world.output);
    buffer_free(&requests);
}
