#include "strided_copy.h"

#include "samples.h"

#include <stdlib.h>

/* A tile has whole cache lines on both sides, and stays in the first cache itself. */
enum { TILE = 32, WOVEN_ROWS = 4, LINE_BYTES = 64, LARGEST_TILED_UNIT = 8 };

/* `along` is the fastest axis of the source, and `across` that of the target. */
typedef struct plane_copy {
    copy_axis along, across;
    size_t unit; /* the bytes that lie together on both sides */
} plane_copy;

/* For functions that are called with a constant unit, so that each size gets loops of its own. */
#define SPECIALIZED static inline __attribute__((always_inline))

SPECIALIZED void copy_line(char *to, const char *from, copy_axis axis, size_t unit)
{
    for (int64_t i = 0; i < axis.size; i++)
        memcpy(to + i * axis.to_step, from + i * axis.from_step, unit);
}

/* Compilers weave a few rows together with vector shuffles, which leaves fewer, larger copies. */
SPECIALIZED void transpose_tile(char *to, int64_t to_step, const char *from, int64_t from_step,
                                size_t unit)
{
    char tile[TILE * TILE * LARGEST_TILED_UNIT];
    for (size_t j = 0; j < TILE; j += WOVEN_ROWS)
        for (size_t i = 0; i < TILE; i++)
            for (size_t k = 0; k < WOVEN_ROWS; k++)
                memcpy(tile + (j * TILE + i * WOVEN_ROWS + k) * unit,
                       from + (int64_t)(j + k) * from_step + i * unit, unit);
    for (size_t i = 0; i < TILE; i++, to += to_step)
        for (size_t j = 0; j < TILE; j += WOVEN_ROWS)
            memcpy(to + j * unit, tile + (j * TILE + i * WOVEN_ROWS) * unit, WOVEN_ROWS * unit);
}

/* Rows a power of two apart would evict each other, so each is read once, into the tile. */
SPECIALIZED void copy_tile(char *to, const char *from, copy_axis along, copy_axis across,
                           size_t unit)
{
    char tile[TILE * TILE * LARGEST_TILED_UNIT];
    const int64_t step = (int64_t)unit;
    /* Stores wait for their lines one after the other, and no processor foresees these. */
    for (int64_t i = 0; i < along.size; i++)
        for (int64_t j = 0; j < across.size + LINE_BYTES / step; j += LINE_BYTES / step)
            __builtin_prefetch(
                to + i * along.to_step + smaller(j, across.size - 1) * across.to_step, 1);
    if (along.from_step == step && along.size == TILE && across.to_step == step &&
        across.size == TILE) {
        transpose_tile(to, along.to_step, from, across.from_step, unit);
        return;
    }
    for (int64_t j = 0; j < across.size; j++) {
        char *row = tile + j * TILE * step;
        if (along.from_step == step && along.size == TILE)
            memcpy(row, from + j * across.from_step, TILE * unit);
        else
            copy_line(row, from + j * across.from_step,
                      (copy_axis){along.size, step, along.from_step}, unit);
    }
    for (int64_t i = 0; i < along.size; i++) {
        char *row = to + i * along.to_step;
        if (across.to_step == step && across.size == TILE)
            copy_line(row, tile + i * step, (copy_axis){TILE, step, TILE * step}, unit);
        else
            copy_line(row, tile + i * step, (copy_axis){across.size, across.to_step, TILE * step},
                      unit);
    }
}

SPECIALIZED void copy_plane_of(char *to, const char *from, const plane_copy *plane, size_t unit)
{
    const copy_axis along = plane->along;
    const copy_axis across = plane->across;
    if (across.size == 1) {
        copy_line(to, from, along, unit);
        return;
    }
    for (int64_t j = 0; j < across.size; j += TILE) {
        for (int64_t i = 0; i < along.size; i += TILE) {
            char *corner = to + i * along.to_step + j * across.to_step;
            const char *source = from + i * along.from_step + j * across.from_step;
            copy_axis rows = along;
            copy_axis columns = across;
            rows.size = smaller(TILE, along.size - i);
            columns.size = smaller(TILE, across.size - j);
            if (unit <= LARGEST_TILED_UNIT)
                copy_tile(corner, source, rows, columns, unit);
            for (int64_t k = 0; unit > LARGEST_TILED_UNIT && k < rows.size; k++)
                copy_line(corner + k * along.to_step, source + k * along.from_step, columns, unit);
        }
    }
}

static void copy_plane(char *to, const char *from, const plane_copy *plane)
{
    switch (plane->unit) {
    case 1: copy_plane_of(to, from, plane, 1); break;
    case 2: copy_plane_of(to, from, plane, 2); break;
    case 3: copy_plane_of(to, from, plane, 3); break;
    case 4: copy_plane_of(to, from, plane, 4); break;
    case 8: copy_plane_of(to, from, plane, 8); break;
    default: copy_plane_of(to, from, plane, plane->unit); break;
    }
}

/* Leaves out axes of size 1, and joins those that follow each other on both sides. */
static int simplify(const copy_axis *given, int count, copy_axis *axes)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        copy_axis axis = given[i];
        if (axis.size == 1)
            continue;
        if (kept && axes[kept - 1].to_step == axis.size * axis.to_step &&
            axes[kept - 1].from_step == axis.size * axis.from_step)
            axis.size *= axes[--kept].size;
        axes[kept++] = axis;
    }
    return kept;
}

void strided_copy(char *to, const char *from, const copy_axis *axes, int count, size_t element_size)
{
    copy_axis outer[MAX_STORED_AXES];
    count = simplify(axes, count, outer);
    plane_copy plane = {{1, 0, 0}, {1, 0, 0}, element_size};
    if (count && outer[count - 1].to_step == (int64_t)element_size &&
        outer[count - 1].from_step == (int64_t)element_size)
        plane.unit *= (size_t)outer[--count].size;
    if (count) {
        int fastest = 0;
        for (int i = 1; i < count; i++)
            fastest = llabs(outer[i].from_step) < llabs(outer[fastest].from_step) ? i : fastest;
        plane.along = outer[fastest];
        outer[fastest].size = 1;
        plane.across = outer[--count];
    }
    int64_t index[MAX_STORED_AXES] = {0};
    for (int axis = 0; axis >= 0;) {
        int64_t to_offset = 0;
        int64_t from_offset = 0;
        for (int i = 0; i < count; i++) {
            to_offset += index[i] * outer[i].to_step;
            from_offset += index[i] * outer[i].from_step;
        }
        copy_plane(to + to_offset, from + from_offset, &plane);
        for (axis = count - 1; axis >= 0 && ++index[axis] == outer[axis].size; axis--)
            index[axis] = 0;
    }
}
