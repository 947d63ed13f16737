/* Program binaries on disk, shared by all of a user's processes. Any trouble is a miss. */
#ifndef RUNTIME_DISK_CACHE_H
#define RUNTIME_DISK_CACHE_H

#include "base/hash.h"

/* Beyond this many bytes, the entries that were used longest ago go. */
enum { DISK_CACHE_CAP = 256 << 20 };

/* Whether the cache is on, and its folder is there and can be trusted. */
bool disk_cache_usable(void);

/* A malloc'd copy of just what was stored under `key`, or NULL. */
void *disk_cache_load(hash key, size_t *size);

void disk_cache_store(hash key, const void *binary, size_t size);

#endif
