/* A connection to the daemon that shares no protocol code with the library. JSON is given as in
 * json.h: printf's arguments, with ' for ". */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "proto/lines.h"
#include "tests/support/daemon.h"
#include "tests/support/json.h"

#define JSON_FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

struct client {
    int fd;
    const struct daemon *daemon; /* or NULL */
    long long last_id;
    struct lines input;
    struct text line; /* the last one read, until the next read */
    json_t *events;   /* notifications passed on the way to a reply */
    size_t events_taken;
};

struct sockaddr_un socket_address(const char *path);

struct client *client_connect(const struct daemon *daemon);
struct client *client_connect_path(const char *socket_path);

/* Connects with those credentials, first opening the socket to all users. */
struct client *client_connect_as(const struct daemon *daemon, struct identity identity);

/* Optional: the end of the test closes it too. */
void client_close(struct client *client);

/* Makes a request that must succeed, and returns its result. */
JSON_FORMAT(3) json_t *call(struct client *client, const char *method, const char *params, ...);
#define call(...) AT_CALLER(call(__VA_ARGS__))

/* Makes a request and returns the whole reply, or NULL if the connection closed. */
JSON_FORMAT(3) json_t *try_call(struct client *client, const char *method, const char *params, ...);

/* Makes a request that must be refused with that kind and param (NULL: any). Returns the message.
 */
JSON_FORMAT(5)
const char *expect_refusal(struct client *client, const char *kind, const char *param,
                           const char *method, const char *params, ...);
#define expect_refusal(...) AT_CALLER(expect_refusal(__VA_ARGS__))

/* The same check of a whole reply. */
const char *expect_error(json_t *reply, const char *kind, const char *param);
#define expect_error(...) AT_CALLER(expect_error(__VA_ARGS__))

/* The next notification, whole; waits for one. */
json_t *next_event(struct client *client);

/* The next notification must have that method and match those params, which are returned. */
JSON_FORMAT(3)
json_t *expect_event(struct client *client, const char *method, const char *params, ...);
#define expect_event(...) AT_CALLER(expect_event(__VA_ARGS__))

/* How many notifications are waiting, after a round trip to collect all that were sent. */
size_t pending_events(struct client *client);

/* Fails unless pending_events is 0. */
void expect_no_event(struct client *client);
#define expect_no_event(...) AT_CALLER(expect_no_event(__VA_ARGS__))

/* Moves fake time on by a duration such as "90s", and returns the number of firings. A job that
 * another connection holds unanswered costs 5 real seconds, so let that connection advance. */
long long advance_time(struct client *client, const char *duration);

/* For pipelining and for bad input. Sends are false if the connection has closed. */

/* Sends a request, whose id is then `last_id`, and does not wait. */
JSON_FORMAT(3)
bool send_request(struct client *client, const char *method, const char *params, ...);

/* Sends any JSON-like text and a newline. */
JSON_FORMAT(2) bool send_line(struct client *client, const char *format, ...);

/* Sends exactly these bytes. */
bool send_bytes(struct client *client, struct text bytes);

/* The next reply or batch of replies, queueing notifications; NULL if the connection closed. */
json_t *next_reply(struct client *client);

/* The next line off the socket, whatever it is, parsed; NULL if the connection closed. */
json_t *next_message(struct client *client);

/* The same, unparsed, in `line`; false if the connection closed. */
bool next_line(struct client *client);
