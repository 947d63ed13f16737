/* What `stencl selftest` runs. */
#ifndef REFERENCE_SELFTEST_H
#define REFERENCE_SELFTEST_H

#include "reference.h"

/* Checks every operator on the context's device against the reference. Prints a line for each
 * check, then digests of the results, which are equal on all devices that promise the same bits.
 * Returns the number of checks that failed. */
int selftest_run(stencl_context *context);

/* Runs the check of that name alone, and gives the digest of its results. */
bool selftest_digest(stencl_context *context, const char *name, uint64_t *digest, complaint *why);

#endif
