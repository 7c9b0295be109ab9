/* A TLS 1.3 connection between hosts. Nothing here blocks.
 *
 * Each host draws an X25519 key at its start, and publishes the public half among the members. Two
 * hosts work out the same secret, each from its own private half and the other's public one, and
 * use that as a pre-shared key. So there are no certificates, and nothing that the database holds
 * lets its reader connect or pose as a host. */
#pragma once

#include <event2/event.h>
#include <openssl/ssl.h>

#include "daemon/fleet/address.h"
#include "daemon/store/postgres/seat.h"

#define TLS_HANDSHAKE_TIME (3 * SECOND)

/* What a caller wants if it only tests the way. Otherwise it gives the token of a tenure. */
#define TLS_PROBE "probe"

/* As a record of its own, which no request can be, it ends the requests of a client that is still
 * there. The replies are finished, and the client's leases stand. */
#define TLS_FAREWELL '\004'

/* What a call gives instead of a count. */
enum {
    TLS_WOULD_BLOCK = -1,
    TLS_CLOSED = -2, /* the other end has said that it will send no more */
    TLS_BROKEN = -3,
    TLS_ASKING = -4, /* the caller has given its `peer` and `purpose`, and awaits `is_admitted` */
};

/* This host's end of every connection. Any thread may use it. */
struct tls_self {
    SSL_CTX *context;
    EVP_PKEY *pair;
    char key[KEY_DIGITS + 1]; /* the public half */
};

struct tls {
    const struct tls_self *self;
    SSL *ssl;
    int descriptor;
    struct event *event;
    char peer[KEY_DIGITS + 1];
    char purpose[TOKEN_BYTES];
    bool is_admitted;
    const char *failure; /* once it is broken */
};

/* It starts zeroed, and is freed even after a failure. */
bool tls_self_init(struct tls_self *self);
void tls_self_free(struct tls_self *self);

/* After either of these, `tls` must stay where it is, and be closed even if they fail. The first
 * takes over the descriptor. */
bool tls_accept(struct tls *tls, const struct tls_self *self, int descriptor);
bool tls_dial(struct tls *tls, const struct tls_self *self, const struct route *route,
              const char *peer, const char *purpose);

/* Calls back whenever the socket changes, and with EV_TIMEOUT after each quiet `interval`. It
 * replaces any earlier callback. Events are edge-triggered. */
bool tls_watch(struct tls *tls, struct event_base *base, nanos interval, event_callback_fn callback,
               void *context);

/* 0 once it is done. */
int tls_shake_hands(struct tls *tls);

ssize_t tls_read(struct tls *tls, char *bytes, size_t size);

/* After TLS_WOULD_BLOCK, the next write must start with the same bytes. */
ssize_t tls_write(struct tls *tls, const char *bytes, size_t size);

/* Says that no more will be sent. 0 once that is on its way. */
int tls_finish(struct tls *tls);

/* Breaks the connection if the link is cut, and says whether it is broken. */
bool tls_check_link(struct tls *tls);

void tls_close(struct tls *tls);
