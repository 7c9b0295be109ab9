#include "daemon/rpc/wire/payload.h"

#include "proto/scan.h"

static uint64_t combine(const struct hash_seed *seed, uint64_t first, uint64_t second)
{
    const uint64_t pair[] = {first, second};
    return hash_bytes(seed, (struct text){(const char *)pair, sizeof pair});
}

static uint64_t digest(const struct hash_seed *seed, struct scanner *scanner)
{
    uint64_t hash = 0;
    if (scan_open(scanner, '{')) {
        /* A sum is the same in any order. */
        for (struct text key; scan_member(scanner, &key);)
            hash += combine(seed, hash_bytes(seed, key), digest(seed, scanner));
        return combine(seed, '{', hash);
    }
    if (scan_open(scanner, '[')) {
        while (scan_element(scanner))
            hash = combine(seed, hash, digest(seed, scanner));
        return combine(seed, '[', hash);
    }
    return combine(seed, 0, hash_bytes(seed, scan_value(scanner)));
}

bool payload_equal(const struct hash_seed *seed, struct text a, struct text b)
{
    if (a.length != b.length || a.length == 0 || !memchr(a.bytes, '{', a.length))
        return text_equal(a, b);
    struct scanner one = scanner_of(a);
    struct scanner other = scanner_of(b);
    return digest(seed, &one) == digest(seed, &other);
}
