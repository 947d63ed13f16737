/* A short list of variants in which any two choices still occur together. */
#ifndef CONFORMANCE_COVERING_H
#define CONFORMANCE_COVERING_H

#include "variant.h"

/* Calls `take` for each. Another seed gives another list. Choices that are alike, such as int8 and
 * uint8, count as one, except that each meets every kind of kernel. Each recipe, and each border at
 * the corners of a volume, occurs with packets, where its shapes run all three GPU kernels. */
void cover_pairs(uint64_t seed, void (*take)(const variant *));

#endif
