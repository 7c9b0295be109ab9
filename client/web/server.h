/* The web page's HTTP server: its files for anyone on this machine, and `POST /api/METHOD` for
 * whoever has the token. It knows nothing of timers. */
#pragma once

#include "client/web/listener.h"

enum http_status {
    HTTP_STATUS_OK = 200,
    HTTP_STATUS_BAD_REQUEST = 400,
    HTTP_STATUS_UNAUTHORIZED = 401,
    HTTP_STATUS_FORBIDDEN = 403,
    HTTP_STATUS_NOT_FOUND = 404,
    HTTP_STATUS_WRONG_METHOD = 405,
    HTTP_STATUS_CONFLICT = 409,
    HTTP_STATUS_UNAVAILABLE = 503,
};

struct web_api {
    /* `params` is a JSON object. Appends JSON to `reply`, or if it fails a message. */
    enum http_status (*answer)(void *context, const char *method, const char *params,
                               struct buffer *reply);
    /* Called a few times a second. False ends the server, as a failure. */
    bool (*tend)(void *context);
    void *context;
};

/* Prints the page's URL, and serves until SIGINT or SIGTERM. */
enum status server_run(const struct listener *listener, struct web_api api, bool prints_json);
