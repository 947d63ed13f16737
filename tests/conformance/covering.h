/* A short list of variants that still has every two levels of any two factors together. */
#ifndef CONFORMANCE_COVERING_H
#define CONFORMANCE_COVERING_H

#include "variant.h"

/* Calls `take` for each. Another seed gives another list. Recipes count by their operator, but each
 * also occurs with packets, where its shapes run all three of the GPU's kernels. */
void cover_pairs(uint64_t seed, void (*take)(const variant *));

#endif
