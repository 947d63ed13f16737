#include "solve/multigrid.h"

#include "solve/resample.h"

#include <math.h>
#include <stdlib.h>

/* The smoother alone is solver enough for a level with this condition number. */
static const double COARSEST_CONDITION = 10;

static bool is_coarsest(const lattice *mesh)
{
    const spectrum all = lattice_spectrum(mesh);
    return all.high <= COARSEST_CONDITION * all.low;
}

/* The pair of steps that damps `range` the most: one over each root of its Chebyshev parabola. */
static void choose_steps(level *at, spectrum range)
{
    const double middle = range.high > 0 ? (range.high + range.low) / 2 : 1;
    const double reach = (range.high - range.low) / sqrt(8);
    at->steps[0] = -1 / (middle - reach);
    at->steps[1] = -1 / (middle + reach);
}

stencl_status multigrid_plan(multigrid *mg, equation *eq)
{
    const problem *posed = &eq->posed;
    if (!posed->has_multigrid)
        return STENCL_OK;
    int count = 1;
    for (lattice mesh = posed->unit_mesh; !is_coarsest(&mesh); mesh = lattice_coarsen(&mesh))
        count++;
    mg->levels = calloc((size_t)count, sizeof *mg->levels);
    if (!mg->levels)
        return FAIL_MEMORY("the multigrid's levels");
    mg->level_count = count;

    lattice mesh = posed->unit_mesh;
    for (int index = 0; index < count; index++) {
        level *at = &mg->levels[index];
        at->mesh = mesh;
        const int64_t points = lattice_points(&mesh);
        if (index > 0)
            store_plan(&eq->store, &at->b, posed->cycle_dtype, points);
        store_plan(&eq->store, &at->x, posed->cycle_dtype, points);
        store_plan(&eq->store, &at->spare, posed->cycle_dtype, points);
        if (index + 1 < count) {
            mesh = lattice_coarsen(&mesh);
            choose_steps(at, lattice_rough_spectrum(&at->mesh, &mesh));
        } else {
            choose_steps(at, lattice_spectrum(&mesh));
        }
    }
    return STENCL_OK;
}

void multigrid_free(multigrid *mg)
{
    free(mg->levels);
}

/* b, x -> keep * x + (gain * b - step * laplacian(x)). One program serves as every step of the
 * smoother and as the residual, on every level. */
static void write_relaxation(spec *s, const problem *posed)
{
    const node_id source = SPEC_OP(s, OP_MULTIPLY, formula_number(s, 1), formula_centre(s));
    const int x = formula_input(s);
    const node_id minus_step = SPEC_OP(s, OP_NEGATE, formula_number(s, 2));
    const node_id change = SPEC_OP(s, OP_FMA, minus_step, formula_laplacian(s, posed, x), source);
    spec_add_output(s, SPEC_OP(s, OP_FMA, formula_number(s, 0), spec_read(s, x, CENTRE), change));
}

static void write_relaxation_and_dot(spec *s, const problem *posed)
{
    write_relaxation(s, posed);
    spec_add_reduction(s, REDUCE_SUM,
                       SPEC_OP(s, OP_MULTIPLY, spec_read(s, 0, CENTRE), s->outputs[0].value));
}

static operands relaxation(const level *at, const vector *b, const vector *x, const vector *result,
                           double keep, double gain, double step)
{
    return (operands){
        .in = {b, x}, .out = {result}, .numbers = {keep, gain, step}, .mesh = &at->mesh};
}

/* Smooths from x = 0, both steps in one pass, and hands the residual to the next level. */
static stencl_status descend(equation *eq, level *at, const vector *b, const level *coarser)
{
    const double *steps = at->steps;
    const operands smooth =
        relaxation(at, b, b, &at->x, 0, steps[0] + steps[1], steps[0] * steps[1]);
    TRY(equation_run(eq, write_relaxation, &smooth));
    if (!coarser)
        return STENCL_OK;
    const operands residual = relaxation(at, b, &at->x, &at->spare, 0, 1, 1);
    TRY(equation_run(eq, write_relaxation, &residual));
    return resample_restrict(&at->mesh, &at->spare, &coarser->mesh, &coarser->b);
}

/* Adds the next level's correction and smooths again. */
static stencl_status ascend(equation *eq, level *at, const vector *b, const level *coarser,
                            const vector *table, int sum)
{
    if (coarser)
        TRY(resample_prolong(&at->mesh, &at->x, &coarser->mesh, &coarser->x));
    const operands first = relaxation(at, b, &at->x, &at->spare, 1, at->steps[0], at->steps[0]);
    TRY(equation_run(eq, write_relaxation, &first));
    operands second = relaxation(at, b, &at->spare, &at->x, 1, at->steps[1], at->steps[1]);
    second.table = table;
    second.sums[0] = sum;
    return equation_run(eq, table ? write_relaxation_and_dot : write_relaxation, &second);
}

stencl_status multigrid_cycle_and_dot(multigrid *mg, equation *eq, const vector *b, vector **x,
                                      const vector *table, int sum)
{
    level *const finest = mg->levels;
    level *const coarsest = finest + mg->level_count - 1;
    for (level *at = finest; at <= coarsest; at++)
        TRY(descend(eq, at, at == finest ? b : &at->b, at == coarsest ? NULL : at + 1));
    for (level *at = coarsest; at > finest; at--)
        TRY(ascend(eq, at, &at->b, at == coarsest ? NULL : at + 1, NULL, 0));
    *x = &finest->x;
    return ascend(eq, finest, b, finest == coarsest ? NULL : finest + 1, table, sum);
}

stencl_status multigrid_cycle(multigrid *mg, equation *eq, vector *b, vector **x)
{
    *x = b;
    return mg->levels ? multigrid_cycle_and_dot(mg, eq, b, x, NULL, 0) : STENCL_OK;
}
