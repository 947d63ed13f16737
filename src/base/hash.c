#include "base/hash.h"

#include <string.h>

/* One to one, and the high bits of the product reach the low ones. */
static uint64_t scramble(uint64_t value, uint64_t odd)
{
    value *= odd;
    return value ^ (value >> 32);
}

/* One to one in the state and in the words, so a change within 16 bytes always shows. */
static hash absorb(hash state, uint64_t first, uint64_t second)
{
    const uint64_t low = scramble(state.low ^ first, 0x9e3779b97f4a7c15U);
    const uint64_t high = scramble(state.high ^ second, 0xb7e151628aed2a6bU);
    const uint64_t both = scramble(low + high, 0x243f6a8885a308d3U);
    return (hash){both, high + both + 1};
}

void hash_add(hash *state, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    hash running = *state;
    uint64_t words[2];
    size_t left = size;
    for (; left >= sizeof words; left -= sizeof words, next += sizeof words) {
        memcpy(words, next, sizeof words);
        running = absorb(running, words[0], words[1]);
    }
    if (left > 0) {
        memset(words, 0, sizeof words);
        memcpy(words, next, left);
        running = absorb(running, words[0], words[1]);
    }
    *state = absorb(running, size, 0);
}
