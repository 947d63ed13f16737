/* A variant is one choice for everything that may be compiled into a kernel. */
#ifndef CONFORMANCE_VARIANT_H
#define CONFORMANCE_VARIANT_H

#include "recipes.h"

typedef enum factor {
    RECIPE,
    RANK, /* the number of filtered axes, less 1 */
    RESULTS,
    BORDER,
    SPACING,
    FINISH,
    INPUT_TYPE, /* a stencl_dtype, less 1 */
    OUTPUT_TYPE,
    BATCH,
    INPUT_ARRANGEMENT,
    OUTPUT_ARRANGEMENT,
    SCHEDULE,
    FACTOR_COUNT,
} factor;

typedef struct variant {
    int level[FACTOR_COUNT];
} variant;

typedef struct variant_name {
    char text[192];
} variant_name;

int factor_levels(factor of);

/* Whether the library takes this mix, and the device under test can run its schedule. */
bool variant_is_valid(const variant *v);

/* Any levels, valid or not. */
variant variant_random(uint64_t *random);

/* The names of its levels, with commas between. */
variant_name variant_to_name(const variant *v);
bool variant_from_name(const char *name, variant *v);

/* Only the recipe and the rank, from a name such as "sobel,3d". */
variant variant_of_filter(const char *name);

/* A valid variant of that filter, whose other levels are random. */
variant variant_with_border(const variant *of_filter, int border, uint64_t *random);

filter variant_filter(const variant *v, ingredients *store);

/* The shape of the arrays: the batch axes, and the last of `sizes` on the filtered axes. */
position variant_grid(const variant *v, const int64_t sizes[MAX_FILTERED_AXES]);

/* Whether the last axis is three channels of four. */
bool variant_skips_alpha(const variant *v);

/* Whether a GPU can move several elements of its rows at once. */
bool variant_has_packets(const variant *v);

#endif
