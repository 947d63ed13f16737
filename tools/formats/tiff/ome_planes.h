/* The planes of an OME image, of which some may be missing. Axes are the slowest first. */
#ifndef FORMATS_TIFF_OME_PLANES_H
#define FORMATS_TIFF_OME_PLANES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ome_planes {
    int64_t size[3], count;
    int32_t *pages; /* of each plane: 1 more than its page in the set, or 0 */
} ome_planes;

typedef struct ome_block {
    int64_t start[3], size[3];
} ome_block;

static inline int64_t ome_block_count(const ome_block *block)
{
    return block->size[0] * block->size[1] * block->size[2];
}

/* The page of the block's plane `index`, or -1. */
int64_t ome_block_page(const ome_planes *planes, const ome_block *block, int64_t index);

/* A block with no plane missing, grown from one that is there along the fastest axes first. */
ome_block ome_block_around(const ome_planes *planes, int64_t plane);

#endif
