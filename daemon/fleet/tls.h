/* A TLS 1.3 connection between hosts. Each end proves that it has the tenure's key, so there are no
 * certificates. Nothing here blocks. */
#pragma once

#include <event2/event.h>
#include <openssl/ssl.h>

#include "daemon/store/postgres/seat.h"

#define TLS_HANDSHAKE_TIME (3 * SECOND)

/* What a call gives instead of a count. */
enum {
    TLS_WOULD_BLOCK = -1,
    TLS_CLOSED = -2, /* the other end has said that it will send no more */
    TLS_BROKEN = -3,
};

struct tls {
    SSL *ssl;
    int descriptor;
    struct event *event;
    unsigned char key[KEY_BYTES];
    const char *failure; /* once it is broken */
};

/* NULL on failure. Free it with SSL_CTX_free. */
SSL_CTX *tls_new_context(void);

/* Takes over the descriptor, even if it fails. `tls` must then stay where it is. */
bool tls_open(struct tls *tls, SSL_CTX *context, int descriptor, const unsigned char *key,
              bool is_server);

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
