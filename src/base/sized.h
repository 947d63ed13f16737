/* Callers' structs, which start with their size and may come from another release's header. */
#ifndef BASE_SIZED_H
#define BASE_SIZED_H

#include <stencl/status.h>

/* Copies `theirs` into `ours`, with zeros for the fields that it lacks, or for all if it is NULL. A
 * size that no header gives, or a set field that this release does not know, is an error that calls
 * the struct `name`. */
stencl_status sized_read(void *ours, size_t our_size, const void *theirs, const char *name);

/* Copies as much of `ours` as `theirs` holds, zeroes any rest, and keeps its size. */
stencl_status sized_write(void *theirs, const void *ours, size_t our_size, const char *name);

#endif
