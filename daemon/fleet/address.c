#include "daemon/fleet/address.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SILENT_SECONDS 5
#define KEEPALIVE_PROBES 3
/* Left to itself, the kernel would hold megabytes for each client that has stopped reading. */
#define BUFFER_BYTES (128 * 1024)

struct parts {
    char host[256];
    char port[6];
};

static bool split(const char *address, struct parts *parts)
{
    int end = 0;
    if (address[0] == '[')
        (void)!sscanf(address, "[%255[^] ]]:%5[0-9]%n", parts->host, parts->port, &end);
    else
        (void)!sscanf(address, "%255[^: ]:%5[0-9]%n", parts->host, parts->port, &end);
    return end > 0 && !address[end] && strtol(parts->port, NULL, 10) <= UINT16_MAX;
}

bool address_check(const char *address, struct fault *fault)
{
    struct parts parts;
    return split(address, &parts) ||
           REFUSE_VALUE(fault, "give HOST:PORT, such as 192.0.2.7:7400 or [2001:db8::7]:7400");
}

bool address_resolve(const char *address, struct routes *routes, struct fault *fault)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct parts parts;
    struct addrinfo *found = NULL;
    const int error =
        split(address, &parts) ? getaddrinfo(parts.host, parts.port, &hints, &found) : EAI_NONAME;
    routes->count = 0;
    if (error)
        return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL, "cannot look up %s: %s", address,
                      gai_strerror(error));
    for (struct addrinfo *each = found; each && routes->count < MOST_ROUTES; each = each->ai_next) {
        struct route *route = &routes->of[routes->count++];
        route->length = each->ai_addrlen;
        memcpy(&route->address, each->ai_addr, each->ai_addrlen);
    }
    freeaddrinfo(found);
    return true;
}

/* Loopback, unless it is a TCP socket. */
static struct parts our_end_of(int descriptor)
{
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    struct parts parts;
    if (getsockname(descriptor, (struct sockaddr *)&address, &length) < 0 ||
        address.ss_family == AF_UNIX ||
        getnameinfo((struct sockaddr *)&address, length, parts.host, sizeof parts.host, parts.port,
                    sizeof parts.port, NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return (struct parts){"127.0.0.1", "0"};
    return parts;
}

static void join(const char *host, const char *port, char address[static ADDRESS_BYTES])
{
    snprintf(address, ADDRESS_BYTES, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

static void set_option(int descriptor, int level, int option, int value)
{
    setsockopt(descriptor, level, option, &value, sizeof value);
}

int address_listen(const char *address, int database, char reachable[static ADDRESS_BYTES],
                   struct fault *fault)
{
    const struct parts outward = our_end_of(database);
    char usual[ADDRESS_BYTES];
    join(outward.host, "0", usual);
    struct routes routes = {0};
    if (!address_resolve(address ? address : usual, &routes, fault))
        return -1;
    const struct route *route = &routes.of[0];
    const int listener =
        socket(route->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0)
        set_option(listener, SOL_SOCKET, SO_REUSEADDR, true);
    if (listener < 0 ||
        bind(listener, (const struct sockaddr *)&route->address, route->length) < 0 ||
        listen(listener, SOMAXCONN) < 0) {
        fault_set(fault, FAULT_DENIED, NULL,
                  "cannot listen on %s: %s; give --listen a free port on an address of this host",
                  address ? address : usual, strerror(errno));
        if (listener >= 0)
            close(listener);
        return -1;
    }
    const struct parts bound = our_end_of(listener);
    const bool is_wildcard = strcmp(bound.host, "0.0.0.0") == 0 || strcmp(bound.host, "::") == 0;
    join(is_wildcard ? outward.host : bound.host, bound.port, reachable);
    return listener;
}

void address_tune(int descriptor)
{
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, true);
    set_option(descriptor, SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES);
    set_option(descriptor, SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES);
    set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, true);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, SILENT_SECONDS);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, 1);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
}

/* TCP_USER_TIMEOUT would do this, but it also ends a connection whose client is slow to read. */
bool address_is_cut(int descriptor)
{
    struct tcp_info info;
    socklen_t length = sizeof info;
    return getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &length) == 0 &&
           (info.tcpi_retransmits > 1 || info.tcpi_probes > KEEPALIVE_PROBES) &&
           info.tcpi_last_ack_recv > SILENT_SECONDS * 1000;
}
