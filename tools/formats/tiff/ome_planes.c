#include "ome_planes.h"

int64_t ome_block_page(const ome_planes *planes, const ome_block *block, int64_t index)
{
    int64_t plane = 0;
    int64_t stride = 1;
    for (int axis = 2; axis >= 0; axis--) {
        plane += (block->start[axis] + index % block->size[axis]) * stride;
        index /= block->size[axis];
        stride *= planes->size[axis];
    }
    return planes->pages[plane] - 1;
}

/* Whether the block could also have the index `at` along `axis`. */
static bool has_layer(const ome_planes *planes, ome_block block, int axis, int64_t at)
{
    if (at < 0 || at >= planes->size[axis])
        return false;
    block.start[axis] = at;
    block.size[axis] = 1;
    for (int64_t index = 0; index < ome_block_count(&block); index++)
        if (ome_block_page(planes, &block, index) < 0)
            return false;
    return true;
}

ome_block ome_block_around(const ome_planes *planes, int64_t plane)
{
    ome_block block = {.size = {1, 1, 1}};
    for (int axis = 2; axis >= 0; plane /= planes->size[axis--])
        block.start[axis] = plane % planes->size[axis];
    for (int axis = 2; axis >= 0; axis--) {
        for (; has_layer(planes, block, axis, block.start[axis] - 1); block.start[axis]--)
            block.size[axis]++;
        while (has_layer(planes, block, axis, block.start[axis] + block.size[axis]))
            block.size[axis]++;
    }
    return block;
}
