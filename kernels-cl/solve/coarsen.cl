/* The conductances of a domain's coarse level, whose cells are blocks of the finer one's.
 *
 * Sums over a block would give the Galerkin operator. That is too stiff along the axes that were
 * halved, since a block's value cannot slope, so there they are scaled down. The same goes for the
 * part of the leak that passes through faces on those axes. While the levels are being built, the
 * cycle's three vectors hold those parts, the grounds. */
#pragma once

INLINE void coarsen_cell(const team *t, const transfer *how, GLOBAL const cycle_step *step,
                         const int *position)
{
    real faces[STENCIL_AXES] = {0, 0, 0}, grounds[STENCIL_AXES] = {0, 0, 0}, leak = 0;
    DO_NOT_UNROLL
    for (int corner = 0; corner < 1 << STENCIL_AXES; corner++) {
        int fine[STENCIL_AXES];
        bool is_there = true;
        FOR_EACH (axis, 0, STENCIL_AXES) {
            const tap part = restrict_tap(how, axis, position[axis], 1 + (corner >> axis & 1));
            fine[axis] = part.position;
            is_there = is_there && part.weight != 0;
        }
        if (!is_there)
            continue;
        const i64 index =
            step->start + row_start(how->fine, fine[AXIS_Z], fine[AXIS_Y]) + fine[AXIS_X];
        leak += reals_of(t, SLOT_LEAK)[index];
        FOR_EACH (axis, 0, STENCIL_AXES) {
            grounds[axis] += reals_of(t, CYCLE_B + axis)[index];
            if (has_slot(t, SLOT_FACES + axis) && !(corner >> axis & 1))
                faces[axis] += reals_of(t, SLOT_FACES + axis)[index];
        }
    }
    const i64 index = step->coarse_start +
                      row_start(how->coarse, position[AXIS_Z], position[AXIS_Y]) + position[AXIS_X];
    FOR_EACH (axis, 0, STENCIL_AXES) {
        const block_scales scales = step->blocks[axis];
        const bool is_last = position[axis] == how->coarse.size[axis] - 1;
        const real ground = (real)(is_last ? scales.last_ground : scales.ground) * grounds[axis];
        const float face = position[axis] == 0 ? scales.first_face
                           : is_last           ? scales.last_face
                                               : scales.face;
        leak -= grounds[axis] - ground;
        reals_of(t, CYCLE_B + axis)[index] = ground;
        if (has_slot(t, SLOT_FACES + axis))
            reals_of(t, SLOT_FACES + axis)[index] = (real)face * faces[axis];
    }
    reals_of(t, SLOT_LEAK)[index] = leak;
}

INLINE void run_coarsen(const team *t)
{
    if (!IS_ON_DOMAIN(t))
        return;
    GLOBAL const cycle_step *step = steps_of(t) + t->given->first;
    const transfer how = step_transfer(t, step);
    const tiling tiles = step->tiles;
    FOR_EACH_ROW (mine, t, tiles, how.coarse, 1) {
        const row at = find_row(how.coarse, mine.this_row);
        FOR_EACH_X (x, mine) {
            const int position[] = {at.position[AXIS_Z], at.position[AXIS_Y], x};
            coarsen_cell(t, &how, step, position);
        }
    }
}
SOLVER_KERNEL(coarsen)
