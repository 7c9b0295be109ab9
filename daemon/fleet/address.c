#include "daemon/fleet/address.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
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

void address_beside(int database, char address[static ADDRESS_BYTES])
{
    join(our_end_of(database).host, "0", address);
}

int address_listen(const char *address, char bound[static ADDRESS_BYTES], struct fault *fault)
{
    struct routes routes = {0};
    if (!address_resolve(address, &routes, fault))
        return -1;
    const struct route *route = &routes.of[0];
    const int listener =
        socket(route->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0) {
        set_option(listener, SOL_SOCKET, SO_REUSEADDR, true);
        set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, false);
    }
    if (listener < 0 ||
        bind(listener, (const struct sockaddr *)&route->address, route->length) < 0 ||
        listen(listener, SOMAXCONN) < 0) {
        fault_set(fault, FAULT_DENIED, NULL,
                  "cannot listen on %s: %s; give --listen a free port on an address of this host",
                  address, strerror(errno));
        if (listener >= 0)
            close(listener);
        return -1;
    }
    const struct parts parts = our_end_of(listener);
    join(parts.host, parts.port, bound);
    return listener;
}

/* Counts this host's addresses that another could use, and gives the last. */
static size_t find_own(bool takes_ipv6, struct parts *found)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) < 0)
        return SIZE_MAX;
    size_t count = 0;
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        const struct sockaddr *address = each->ifa_addr;
        if (!address || (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP)
            continue;
        const struct sockaddr_in6 *six = (const void *)address;
        if (address->sa_family == AF_INET || (address->sa_family == AF_INET6 && takes_ipv6 &&
                                              !IN6_IS_ADDR_LINKLOCAL(&six->sin6_addr)))
            count += getnameinfo(address,
                                 address->sa_family == AF_INET ? sizeof(struct sockaddr_in)
                                                               : sizeof *six,
                                 found->host, sizeof found->host, NULL, 0, NI_NUMERICHOST) == 0;
    }
    freeifaddrs(all);
    return count;
}

bool address_advertise(const char *bound, int database, char reachable[static ADDRESS_BYTES],
                       struct fault *fault)
{
    struct parts parts = {0};
    split(bound, &parts);
    const bool takes_ipv6 = strcmp(parts.host, "::") == 0;
    if (!takes_ipv6 && strcmp(parts.host, "0.0.0.0") != 0) {
        join(parts.host, parts.port, reachable);
        return true;
    }
    struct parts outward = our_end_of(database);
    const bool is_loopback =
        strncmp(outward.host, "127.", 4) == 0 || strcmp(outward.host, "::1") == 0;
    if (is_loopback || (strchr(outward.host, ':') && !takes_ipv6)) {
        outward = (struct parts){"127.0.0.1", "0"};
        const size_t count = find_own(takes_ipv6, &outward);
        /* With no network at all, every host is on this machine. */
        if (count > 1 || (count == 0 && !is_loopback))
            return REFUSE(fault, FAULT_DENIED, NULL,
                          "cannot tell at which address other hosts can reach %s; give --listen "
                          "one address of this host, or add --advertise HOST:%s",
                          bound, parts.port);
    }
    join(outward.host, parts.port, reachable);
    return true;
}

int address_connect(const struct route *route)
{
    const int descriptor =
        socket(route->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    address_tune(descriptor);
    if (connect(descriptor, (const struct sockaddr *)&route->address, route->length) == 0 ||
        errno == EINPROGRESS)
        return descriptor;
    const int error = errno;
    close(descriptor);
    errno = error;
    return -1;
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
