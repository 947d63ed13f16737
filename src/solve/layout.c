#include "solve/layout.h"

#include "base/integers.h"

enum {
    ROW_TILE_CELLS = 1 << 15, /* on a CPU; fewer do not repay waking a thread */
    GROUPS_TO_FILL = 1024,    /* a large GPU */
    MOST_TURNS = 4,           /* of a thread in a tile, once there are tiles enough */
    LEAST_TILE_ROWS = 4,      /* so that most neighbours along y come from the nearest cache */
};

bool works_by_rows(const device *target)
{
    return target->info.type == STENCL_DEVICE_CPU;
}

/* Two of a CPU's registers halve what a loop costs beside its arithmetic, but OpenCL's vectors end
 * at 16 lanes. The host back end's packs are a single register, which these layouts also suit. */
int pack_lanes(const device *target, stencl_dtype arithmetic)
{
    const int bytes = !works_by_rows(target) ? PACKET_BYTES : target->vector_bytes >= 32 ? 64 : 32;
    return bytes / type_size((int)arithmetic);
}

layout layout_of(const device *target, const lattice *mesh, int64_t width)
{
    layout cells = {.has_depth = mesh->ndim == STENCIL_AXES};
    for (int slot = 0; slot < STENCIL_AXES; slot++) {
        const lattice_axis axis = lattice_slot(mesh, slot);
        cells.size[slot] = (int)axis.size;
        cells.border[slot] = (u8)axis.border;
    }
    const int pair = 2 * pack_lanes(target, STENCL_FLOAT32);
    cells.pitch = (int)round_up(max64(width, cells.size[AXIS_X]), pair);
    return cells;
}

int64_t layout_rows(const layout *cells)
{
    return (int64_t)cells->size[AXIS_Z] * cells->size[AXIS_Y];
}

int64_t layout_length(const layout *cells)
{
    return layout_rows(cells) * cells->pitch;
}

static tiling tile_for_threads(const layout *cells, int width, int members)
{
    const int64_t rows = layout_rows(cells);
    const int64_t places = divide_up(cells->size[AXIS_X], width);
    const int64_t most_across = rows < LEAST_TILE_ROWS ? members : members / LEAST_TILE_ROWS;
    int shift = 0;
    while (1 << shift < min64(places, most_across))
        shift++;
    const int64_t turns = max64(1, min64(rows * places / members / GROUPS_TO_FILL, MOST_TURNS));
    const int64_t turns_across = min64(turns, divide_up(places, 1 << shift));
    return (tiling){.tile_width = (int)turns_across * width << shift,
                    .tile_rows = (u32)(turns / turns_across * (members >> shift)),
                    .shift = shift};
}

tiling tiling_of(const device *target, const layout *cells, int width, int members)
{
    tiling tiles = {.tile_width = (int)min64(cells->pitch, ROW_TILE_CELLS)};
    tiles.tile_rows = (u32)(ROW_TILE_CELLS / tiles.tile_width);
    if (!works_by_rows(target))
        tiles = tile_for_threads(cells, width, members);
    tiles.tiles_across = (u32)divide_up(cells->size[AXIS_X], tiles.tile_width);
    tiles.count = tiles.tiles_across * (u32)divide_up(layout_rows(cells), tiles.tile_rows);
    return tiles;
}
