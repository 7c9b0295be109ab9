#include "daemon/fleet/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KEY_BYTES (KEY_DIGITS / 2)
/* A caller's identity is this, its key and its purpose. It names what is spoken after the
 * handshake, so that a later release can speak something else. */
#define DIALECT "timerd-fleet 2"
#define IDENTITY_BYTES (sizeof DIALECT + KEY_DIGITS + 1 + TOKEN_BYTES)
/* The extension starts with two lengths of two bytes: of all its identities, and of the first. */
#define IDENTITY_OFFSET 4

/* Gives the length of the key that this connection's two ends share, or 0. */
static unsigned derive_key(SSL *ssl, unsigned char *key, unsigned room)
{
    const struct tls *tls = SSL_get_app_data(ssl);
    unsigned char public[KEY_BYTES];
    size_t length;
    if (room < SHA256_DIGEST_LENGTH ||
        !OPENSSL_hexstr2buf_ex(public, sizeof public, &length, tls->peer, '\0'))
        return 0;
    EVP_PKEY *peer = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, public, length);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(tls->self->pair, NULL);
    /* The secret is hashed with both public keys, the caller's first, as RFC 7748 advises. */
    unsigned char material[KEY_BYTES + 2 * KEY_DIGITS];
    const bool is_server = SSL_is_server(ssl);
    memcpy(material + KEY_BYTES, is_server ? tls->peer : tls->self->key, KEY_DIGITS);
    memcpy(material + KEY_BYTES + KEY_DIGITS, is_server ? tls->self->key : tls->peer, KEY_DIGITS);
    const bool is_derived = peer && context && EVP_PKEY_derive_init(context) > 0 &&
                            EVP_PKEY_derive_set_peer(context, peer) > 0 &&
                            EVP_PKEY_derive(context, material, &length) > 0 &&
                            SHA256(material, sizeof material, key);
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(peer);
    return is_derived ? SHA256_DIGEST_LENGTH : 0;
}

static int on_hello(SSL *ssl, int *alert, void *unused)
{
    (void)unused;
    struct tls *tls = SSL_get_app_data(ssl);
    if (tls->is_admitted)
        return SSL_CLIENT_HELLO_SUCCESS;
    const unsigned char *offer;
    size_t size;
    char identity[IDENTITY_BYTES] = "";
    if (SSL_client_hello_get0_ext(ssl, TLSEXT_TYPE_psk, &offer, &size) && size > IDENTITY_OFFSET) {
        const size_t length = (size_t)offer[2] << 8 | offer[3];
        if (length < sizeof identity && length <= size - IDENTITY_OFFSET)
            memcpy(identity, offer + IDENTITY_OFFSET, length);
    }
    if (sscanf(identity, DIALECT " %64[0-9A-F] %36s", tls->peer, tls->purpose) == 2)
        return SSL_CLIENT_HELLO_RETRY;
    *alert = SSL_AD_HANDSHAKE_FAILURE;
    return SSL_CLIENT_HELLO_ERROR;
}

/* The key is that of the member who was admitted, whatever else the caller offers. */
static unsigned find_key(SSL *ssl, const char *offered, unsigned char *key, unsigned room)
{
    (void)offered;
    return derive_key(ssl, key, room);
}

static unsigned offer_key(SSL *ssl, const char *hint, char *offered, unsigned offered_room,
                          unsigned char *key, unsigned room)
{
    (void)hint;
    const struct tls *tls = SSL_get_app_data(ssl);
    snprintf(offered, offered_room, DIALECT " %s %s", tls->self->key, tls->purpose);
    return derive_key(ssl, key, room);
}

bool tls_self_init(struct tls_self *self)
{
    SSL_CTX *context = self->context = SSL_CTX_new(TLS_method());
    self->pair = EVP_PKEY_Q_keygen(NULL, NULL, "X25519");
    unsigned char public[KEY_BYTES];
    size_t length = sizeof public;
    /* A key from these callbacks goes with SHA-256. */
    if (!context || !self->pair || !EVP_PKEY_get_raw_public_key(self->pair, public, &length) ||
        !OPENSSL_buf2hexstr_ex(self->key, sizeof self->key, NULL, public, length, '\0') ||
        !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") ||
        !SSL_CTX_set_num_tickets(context, 0))
        return false;
    SSL_CTX_set_client_hello_cb(context, on_hello, NULL);
    SSL_CTX_set_psk_server_callback(context, find_key);
    SSL_CTX_set_psk_client_callback(context, offer_key);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_read_ahead(context, true);
    return true;
}

void tls_self_free(struct tls_self *self)
{
    SSL_CTX_free(self->context);
    EVP_PKEY_free(self->pair);
}

static bool wrap(struct tls *tls, const struct tls_self *self, int descriptor)
{
    *tls = (struct tls){.self = self, .descriptor = descriptor};
    if (descriptor >= 0)
        tls->ssl = SSL_new(self->context);
    if (tls->ssl && SSL_set_fd(tls->ssl, descriptor) && SSL_set_app_data(tls->ssl, tls))
        return true;
    tls->failure = strerror(descriptor < 0 ? errno : ENOMEM);
    return false;
}

bool tls_accept(struct tls *tls, const struct tls_self *self, int descriptor)
{
    address_tune(descriptor);
    if (!wrap(tls, self, descriptor))
        return false;
    SSL_set_accept_state(tls->ssl);
    return true;
}

bool tls_dial(struct tls *tls, const struct tls_self *self, const struct route *route,
              const char *peer, const char *purpose)
{
    if (!wrap(tls, self, address_connect(route)))
        return false;
    snprintf(tls->peer, sizeof tls->peer, "%s", peer);
    snprintf(tls->purpose, sizeof tls->purpose, "%s", purpose);
    /* No authority is trusted, so an impostor gains nothing by showing a certificate. */
    SSL_set_verify(tls->ssl, SSL_VERIFY_PEER, NULL);
    SSL_set_connect_state(tls->ssl);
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
    if (error == SSL_ERROR_WANT_CLIENT_HELLO_CB)
        return TLS_ASKING;
    if (error == SSL_ERROR_ZERO_RETURN)
        return TLS_CLOSED;
    if (error == SSL_ERROR_SYSCALL ||
        ERR_GET_REASON(ERR_peek_error()) == SSL_R_UNEXPECTED_EOF_WHILE_READING)
        tls->failure = strerror(cause && cause != EAGAIN ? cause : ECONNRESET);
    else
        tls->failure = "the other end does not have the member's key";
    return TLS_BROKEN;
}

int tls_shake_hands(struct tls *tls)
{
    if (!begin(tls))
        return TLS_BROKEN;
    const int result = SSL_do_handshake(tls->ssl);
    if (result == 1 && SSL_session_reused(tls->ssl))
        return 0;
    const int outcome = result == 1 ? TLS_BROKEN : outcome_of(tls, result);
    if (outcome == TLS_WOULD_BLOCK || outcome == TLS_ASKING)
        return outcome;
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
    if (tls->descriptor >= 0)
        close(tls->descriptor);
}
