/* Where a lattice's cells lie in memory, and how the kernels' groups share them out. */
#ifndef SOLVE_LAYOUT_H
#define SOLVE_LAYOUT_H

#include "backend/backend.h"
#include "solve/lattice.h"

#include "solve/interface.h"

enum { LONGEST_AXIS = 1 << 30 }; /* the kernels index an axis, and count rows, in 32 bits */

/* Whether a group is one work-item that goes along whole rows. */
bool works_by_rows(const device *target);

/* The cells in one of the kernels' packs. */
int pack_lanes(const device *target, stencl_dtype arithmetic);

/* A row has room for at least `width` cells, in whole pairs of packs. */
layout layout_of(const device *target, const lattice *mesh, int64_t width);

int64_t layout_rows(const layout *cells);
int64_t layout_length(const layout *cells); /* in elements, with the padding */

/* For groups of `members`, each of which takes `width` cells at a time. */
tiling tiling_of(const device *target, const layout *cells, int width, int members);

#endif
