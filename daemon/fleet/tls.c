#include "daemon/fleet/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <string.h>
#include <unistd.h>

#include "daemon/fleet/address.h"

/* It names what is spoken after the handshake, so that a later release can speak something else. */
static const char identity[] = "timerd-fleet 1";

static unsigned give_key(SSL *ssl, unsigned char *key, unsigned room)
{
    const struct tls *tls = SSL_get_app_data(ssl);
    if (room < KEY_BYTES)
        return 0;
    memcpy(key, tls->key, KEY_BYTES);
    return KEY_BYTES;
}

static unsigned find_key(SSL *ssl, const char *offered, unsigned char *key, unsigned room)
{
    return offered && strcmp(offered, identity) == 0 ? give_key(ssl, key, room) : 0;
}

static unsigned offer_key(SSL *ssl, const char *hint, char *offered, unsigned offered_room,
                          unsigned char *key, unsigned room)
{
    (void)hint;
    if (offered_room < sizeof identity)
        return 0;
    memcpy(offered, identity, sizeof identity);
    return give_key(ssl, key, room);
}

SSL_CTX *tls_new_context(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    /* A key from these callbacks goes with SHA-256. */
    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") ||
        !SSL_CTX_set_num_tickets(context, 0)) {
        SSL_CTX_free(context);
        return NULL;
    }
    SSL_CTX_set_psk_server_callback(context, find_key);
    SSL_CTX_set_psk_client_callback(context, offer_key);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_read_ahead(context, true);
    return context;
}

bool tls_open(struct tls *tls, SSL_CTX *context, int descriptor, const unsigned char *key,
              bool is_server)
{
    *tls = (struct tls){.ssl = SSL_new(context), .descriptor = descriptor};
    memcpy(tls->key, key, KEY_BYTES);
    address_tune(descriptor);
    if (!tls->ssl || !SSL_set_fd(tls->ssl, descriptor) || !SSL_set_app_data(tls->ssl, tls))
        return false;
    if (is_server) {
        SSL_set_accept_state(tls->ssl);
    } else {
        /* No authority is trusted, so an impostor gains nothing by showing a certificate. */
        SSL_set_verify(tls->ssl, SSL_VERIFY_PEER, NULL);
        SSL_set_connect_state(tls->ssl);
    }
    return true;
}

bool tls_watch(struct tls *tls, struct event_base *base, nanos interval, event_callback_fn callback,
               void *context)
{
    const struct timeval timeout = {(time_t)(interval / SECOND),
                                    (suseconds_t)(interval % SECOND / MICROSECOND)};
    if (tls->event)
        event_free(tls->event);
    tls->event = event_new(base, tls->descriptor,
                           EV_READ | EV_WRITE | EV_CLOSED | EV_ET | EV_PERSIST, callback, context);
    return tls->event && event_add(tls->event, &timeout) == 0;
}

/* SSL_get_error goes by these two, so they must be clean before each call. */
static bool begin(const struct tls *tls)
{
    ERR_clear_error();
    errno = 0;
    return !tls->failure;
}

static int outcome_of(struct tls *tls, int result)
{
    const int cause = errno;
    const int error = SSL_get_error(tls->ssl, result);
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE)
        return TLS_WOULD_BLOCK;
    if (error == SSL_ERROR_ZERO_RETURN)
        return TLS_CLOSED;
    if (error == SSL_ERROR_SYSCALL ||
        ERR_GET_REASON(ERR_peek_error()) == SSL_R_UNEXPECTED_EOF_WHILE_READING)
        tls->failure = strerror(cause && cause != EAGAIN ? cause : ECONNRESET);
    else
        tls->failure = "the two ends do not have the same key";
    return TLS_BROKEN;
}

int tls_shake_hands(struct tls *tls)
{
    if (!begin(tls))
        return TLS_BROKEN;
    const int result = SSL_do_handshake(tls->ssl);
    if (result == 1 && SSL_session_reused(tls->ssl))
        return 0;
    if (result != 1 && outcome_of(tls, result) == TLS_WOULD_BLOCK)
        return TLS_WOULD_BLOCK;
    if (!tls->failure)
        tls->failure = "the other end did not use the key";
    return TLS_BROKEN;
}

ssize_t tls_read(struct tls *tls, char *bytes, size_t size)
{
    size_t count;
    if (!begin(tls))
        return TLS_BROKEN;
    return SSL_read_ex(tls->ssl, bytes, size, &count) ? (ssize_t)count : outcome_of(tls, 0);
}

ssize_t tls_write(struct tls *tls, const char *bytes, size_t size)
{
    size_t count;
    if (!begin(tls))
        return TLS_BROKEN;
    return SSL_write_ex(tls->ssl, bytes, size, &count) ? (ssize_t)count : outcome_of(tls, 0);
}

int tls_finish(struct tls *tls)
{
    if (!begin(tls))
        return TLS_BROKEN;
    const int result = SSL_shutdown(tls->ssl);
    return result >= 0 ? 0 : outcome_of(tls, result);
}

bool tls_check_link(struct tls *tls)
{
    if (!tls->failure && address_is_cut(tls->descriptor))
        tls->failure = strerror(ETIMEDOUT);
    return tls->failure != NULL;
}

void tls_close(struct tls *tls)
{
    if (tls->event)
        event_free(tls->event);
    SSL_free(tls->ssl);
    close(tls->descriptor);
}
