/* A fast 128-bit hash, for cache keys and checksums. It is no defence against an attacker. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
typedef struct hash {
    uint64_t low;
    uint64_t high;
} hash;

/* Folds in the bytes and their count. */
void hash_add(hash *state, const void *bytes, size_t size);

static inline bool hash_equal(hash a, hash b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
