#include "daemon/base/hash.h"

#include <endian.h>

struct state {
    uint64_t a, b, c, d;
};

static inline uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void stir(struct state *s)
{
    s->a += s->b;
    s->c += s->d;
    s->b = rotate(s->b, 13) ^ s->a;
    s->d = rotate(s->d, 16) ^ s->c;
    s->a = rotate(s->a, 32) + s->d;
    s->c += s->b;
    s->b = rotate(s->b, 17) ^ s->c;
    s->d = rotate(s->d, 21) ^ s->a;
    s->c = rotate(s->c, 32);
}

static inline void absorb(struct state *state, uint64_t word)
{
    state->d ^= word;
    stir(state);
    state->a ^= word;
}

uint64_t hash_bytes(const struct hash_seed *seed, struct text text)
{
    struct state state = {
        seed->words[0] ^ UINT64_C(0x736f6d6570736575),
        seed->words[1] ^ UINT64_C(0x646f72616e646f6d),
        seed->words[0] ^ UINT64_C(0x6c7967656e657261),
        seed->words[1] ^ UINT64_C(0x7465646279746573),
    };
    size_t at = 0;
    for (uint64_t word; text.length - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.bytes + at, sizeof word);
        absorb(&state, le64toh(word));
    }
    uint64_t tail = (uint64_t)text.length << 56;
    for (size_t i = 0; i < text.length % sizeof tail; i++)
        tail |= (uint64_t)(uint8_t)text.bytes[at + i] << 8 * i;
    absorb(&state, tail);

    state.c ^= 0xff;
    for (int round = 0; round < 3; round++)
        stir(&state);
    return state.a ^ state.b ^ state.c ^ state.d;
}

uint64_t hash_number(const struct hash_seed *seed, uint64_t n)
{
    const uint64_t bytes = htole64(n);
    return hash_bytes(seed, (struct text){(const char *)&bytes, sizeof bytes});
}
