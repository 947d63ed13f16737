#include "solve/multigrid.h"

#include "base/integers.h"

#include <math.h>
#include <stdlib.h>

/* In a box, the smoother alone is solver enough for a level with this condition number. */
static const double COARSEST_CONDITION = 10;

/* On a domain. The finest level has one sweep before and one after, since it costs the most. */
static const double OVER_RELAXATION = 1.2;
enum { COARSE_SWEEPS = 2 };

/* A single group takes a step of so few tiles, which spares a launch. */
enum { FEW_TILES = 2 };

static bool is_coarsest(const problem *posed, const lattice *mesh)
{
    const spectrum all = lattice_spectrum(mesh);
    return posed->is_domain ? lattice_points(mesh) == 1 : all.high <= COARSEST_CONDITION * all.low;
}

static lattice coarser(const problem *posed, const lattice *mesh)
{
    return posed->is_domain ? lattice_of_blocks(mesh) : lattice_coarsen(mesh);
}

stencl_status multigrid_plan(multigrid *mg, equation *eq)
{
    const problem *posed = &eq->w.posed;
    vector_store *store = &eq->w.store;
    if (!posed->has_multigrid)
        return STENCL_OK;
    int count = 1;
    for (lattice mesh = posed->unit_mesh; !is_coarsest(posed, &mesh); mesh = coarser(posed, &mesh))
        count++;
    mg->levels = calloc((size_t)count, sizeof *mg->levels);
    if (!mg->levels)
        return FAIL_MEMORY("the multigrid's levels");
    mg->level_count = count;

    for (level *at = mg->levels; at < mg->levels + count; at++) {
        const bool is_finest = at == mg->levels;
        at->mesh = is_finest ? posed->unit_mesh : coarser(posed, &at[-1].mesh);
        /* A prolongation reads a coarse cell for every pair of fine ones. */
        const int64_t pairs = is_finest ? 0 : divide_up(at[-1].cells.size[AXIS_X], 2);
        at->cells = layout_of(&store->context->device, &at->mesh, pairs);
        at->start = mg->length;
        mg->length += round_up(layout_length(&at->cells), START_UNIT);
    }
    store_plan(store, &mg->b, posed->cycle_dtype, mg->length);
    store_plan(store, &mg->x, posed->cycle_dtype, mg->length);
    store_plan(store, &mg->spare, posed->cycle_dtype, mg->length);
    return STENCL_OK;
}

void multigrid_free(multigrid *mg)
{
    free(mg->levels);
    free(mg->steps);
}

/* It only counts the steps until there is room for them. */
typedef struct writer {
    multigrid *mg;
    const device *target;
    stencl_dtype dtype;
    int members;
} writer;

static bool has_coarser(const multigrid *mg, const level *at)
{
    return at + 1 < mg->levels + mg->level_count;
}

/* `walked` has the cells that the groups share out, `width` at a time. */
static void add_step(const writer *w, const level *at, cycle_step step, const level *walked,
                     int width)
{
    step.start = at->start;
    step.cells = at->cells;
    step.tiles = tiling_of(w->target, &walked->cells, width, w->members);
    for (int slot = 0; slot < STENCIL_AXES; slot++)
        step.weights[slot] = number_bits(lattice_slot(&at->mesh, slot).weight, w->dtype);
    if (has_coarser(w->mg, at)) {
        step.coarse_start = at[1].start;
        step.coarse_cells = at[1].cells;
    }
    if (w->mg->steps)
        w->mg->steps[w->mg->step_count] = step;
    w->mg->step_count++;
}

static void add_relaxation(const writer *w, const level *at, int from, int to, double keep,
                           double gain, double length)
{
    const cycle_step step = {.operation = STEP_RELAX,
                             .from = from,
                             .to = to,
                             .keep = number_bits(keep, w->dtype),
                             .gain = number_bits(gain, w->dtype),
                             .length = number_bits(length, w->dtype)};
    add_step(w, at, step, at, pack_lanes(w->target, w->dtype));
}

/* Both lattices span one region. Dirichlet points are the ends of its steps, and others their
 * middles. An odd number of Neumann points drifts past the pairs that the kernels use, which then
 * extrapolate a little; a periodic lattice can be turned by half a step instead. */
static transfer_axis relate(const lattice_axis *fine, const lattice_axis *coarse)
{
    const double drift = axis_steps(coarse) / axis_steps(fine) - 0.5;
    const bool is_turned = fine->border == STENCL_BORDER_WRAP && fine->size % 2 == 1;
    const double offset =
        fine->border == STENCL_BORDER_CONSTANT ? drift : drift / 2 + (is_turned ? 0 : 0.25);
    return (transfer_axis){(float)offset, (float)drift};
}

/* In a box, a restriction takes means. On a domain it takes sums. */
static void add_transfer(const writer *w, const level *at, int which_way, bool takes_means)
{
    cycle_step step = {.operation = which_way, .scale = 1};
    for (int slot = 0; slot < STENCIL_AXES && takes_means; slot++) {
        const lattice_axis fine = lattice_slot(&at->mesh, slot);
        const lattice_axis coarse = lattice_slot(&at[1].mesh, slot);
        step.transfers[slot] = relate(&fine, &coarse);
        step.scale *= (float)(axis_steps(&coarse) / axis_steps(&fine));
    }
    const int lanes = pack_lanes(w->target, w->dtype);
    if (which_way == STEP_RESTRICT)
        add_step(w, at, step, at + 1, lanes);
    else
        add_step(w, at, step, at, 2 * lanes);
}

static void add_descent(const writer *w, const level *at, bool takes_means)
{
    add_relaxation(w, at, CYCLE_X, CYCLE_SPARE, 0, 1, 1);
    add_transfer(w, at, STEP_RESTRICT, takes_means);
}

/* A V-cycle. The smoother is the pair of steps x += length * (b - A(x)) that damps the rough modes
 * the most: one over each root of their Chebyshev parabola. From x = 0, the two are one pass. */
static void add_box_cycle(const writer *w, const level *at) /* NOLINT(misc-no-recursion) */
{
    const spectrum range = has_coarser(w->mg, at) ? lattice_rough_spectrum(&at->mesh, &at[1].mesh)
                                                  : lattice_spectrum(&at->mesh);
    const double middle = range.high > 0 ? (range.high + range.low) / 2 : 1;
    const double reach = (range.high - range.low) / sqrt(8);
    const double first = -1 / (middle - reach);
    const double second = -1 / (middle + reach);
    add_relaxation(w, at, CYCLE_B, CYCLE_X, 0, first + second, first * second);
    if (has_coarser(w->mg, at)) {
        add_descent(w, at, true);
        add_box_cycle(w, at + 1);
        add_transfer(w, at, STEP_PROLONG, true);
    }
    add_relaxation(w, at, CYCLE_X, CYCLE_SPARE, 1, first, first);
    add_relaxation(w, at, CYCLE_SPARE, CYCLE_X, 1, second, second);
}

/* Those after a correction take the colours in the other order, for symmetry. */
static void add_sweeps(const writer *w, const level *at, bool from_zero)
{
    const int sweeps = at == w->mg->levels ? 1 : COARSE_SWEEPS;
    const double length = has_coarser(w->mg, at) ? OVER_RELAXATION : 1;
    for (int half = 0; half < 2 * sweeps; half++) {
        const cycle_step step = {.operation = STEP_SWEEP,
                                 .from = half % 2                 ? CYCLE_SPARE
                                         : half == 0 && from_zero ? NONE
                                                                  : CYCLE_X,
                                 .to = half % 2 ? CYCLE_X : CYCLE_SPARE,
                                 .length = number_bits(length, w->dtype),
                                 .colour = (half + !from_zero) % 2};
        add_step(w, at, step, at, pack_lanes(w->target, w->dtype));
    }
}

/* A V-cycle, which is definite however the coarse levels are scaled. A W-cycle is not. */
static void add_domain_cycle(const writer *w, const level *at) /* NOLINT(misc-no-recursion) */
{
    add_sweeps(w, at, true);
    if (!has_coarser(w->mg, at))
        return;
    add_descent(w, at, false);
    add_domain_cycle(w, at + 1);
    add_transfer(w, at, STEP_PROLONG, false);
    add_sweeps(w, at, false);
}

/* The width of a level's blocks on one axis, and of its last one, in the finest cells. */
typedef struct widths {
    double most, last;
} widths;

static widths widths_of(const multigrid *mg, const level *at, int slot)
{
    widths found = {1, 1};
    for (const level *finer = mg->levels; finer < at; finer++) {
        const int size = finer->cells.size[slot];
        if (finer[1].cells.size[slot] < size)
            found = (widths){2 * found.most, found.last + (size % 2 ? 0 : found.most)};
    }
    return found;
}

/* In a uniform medium, a conductance goes as one over the distance between two blocks' middles, or
 * from a middle to the cell beyond the block. */
static block_scales scales_of(const multigrid *mg, const level *at, int slot)
{
    const widths fine = widths_of(mg, at, slot);
    const widths coarse = widths_of(mg, at + 1, slot);
    const bool last_is_alone = at->cells.size[slot] % 2 == 1 || coarse.most == fine.most;
    const double last_span = coarse.most + coarse.last;
    const bool has_faces = at[1].cells.size[slot] > 1;
    return (block_scales){
        .face = (float)(fine.most / coarse.most),
        .last_face = (float)((fine.most + (last_is_alone ? fine.last : fine.most)) / last_span),
        .first_face = has_faces ? (float)((fine.most + fine.last) / last_span) : 0,
        .ground = (float)((fine.most + 1) / (coarse.most + 1)),
        .last_ground = (float)((fine.last + 1) / (coarse.last + 1))};
}

static void add_steps(const writer *w, bool is_domain)
{
    multigrid *mg = w->mg;
    mg->step_count = 0;
    for (const level *at = mg->levels; is_domain && has_coarser(mg, at); at++) {
        cycle_step step = {0};
        for (int slot = 0; slot < STENCIL_AXES; slot++)
            step.blocks[slot] = scales_of(mg, at, slot);
        add_step(w, at, step, at + 1, 1);
    }
    mg->build_count = mg->step_count;
    if (is_domain)
        add_domain_cycle(w, mg->levels);
    else
        add_box_cycle(w, mg->levels);
}

static pass pass_over(const multigrid *mg, solver_kernel kernel, int first, int end)
{
    const int64_t tiles = mg->steps ? mg->steps[first].tiles.count : 0;
    return (pass){.kernel = kernel,
                  .arithmetic = mg->b.dtype,
                  .slots = {[CYCLE_B] = &mg->b,
                            [CYCLE_X] = &mg->x,
                            [CYCLE_SPARE] = &mg->spare,
                            [CYCLE_STEPS] = &mg->device_steps},
                  .first = first,
                  .end = end,
                  .groups = end - first > 1 ? 1 : tiles};
}

stencl_status multigrid_write_steps(multigrid *mg, equation *eq)
{
    if (!mg->levels)
        return STENCL_OK;
    writer w = {mg, &eq->w.store.context->device, mg->b.dtype, 0};
    const pass cycle = pass_over(mg, KERNEL_CYCLE, 0, 0);
    TRY(pass_members(&eq->w, &cycle, &w.members));
    add_steps(&w, eq->w.posed.is_domain);
    mg->steps = calloc((size_t)mg->step_count, sizeof *mg->steps);
    if (!mg->steps)
        return FAIL_MEMORY("the multigrid's steps");
    add_steps(&w, eq->w.posed.is_domain);
    return store_upload(&eq->w.store, &mg->device_steps, mg->steps,
                        (size_t)mg->step_count * sizeof *mg->steps);
}

stencl_status multigrid_coarsen(multigrid *mg, equation *eq)
{
    for (int index = 0; index < mg->build_count; index++) {
        const pass build = pass_over(mg, KERNEL_COARSEN, index, index + 1);
        TRY(pass_run(&eq->w, &build));
    }
    return STENCL_OK;
}

static bool is_small(const multigrid *mg, int step)
{
    return step < mg->step_count && mg->steps[step].tiles.count <= FEW_TILES;
}

stencl_status multigrid_cycle(multigrid *mg, equation *eq, vector *b, vector **x, int entry)
{
    *x = mg->levels ? &mg->x : b;
    if (mg->levels && b != &mg->b)
        TRY(equation_combine(eq, &mg->b, 0, b, 1));
    for (int first = mg->build_count, end = first; first < mg->step_count; first = end) {
        end++;
        while (is_small(mg, first) && is_small(mg, end))
            end++;
        const bool only_smooths = end - first == 1 && mg->steps[first].operation < STEP_RESTRICT &&
                                  !works_by_rows(&eq->w.store.context->device);
        pass steps = pass_over(mg, only_smooths ? KERNEL_SMOOTH : KERNEL_CYCLE, first, end);
        steps.sums[0] = end == mg->step_count ? entry : NO_ENTRY;
        TRY(pass_run(&eq->w, &steps));
    }
    return STENCL_OK;
}
