#include "solve/equation.h"

#include "ops/operator.h"
#include "stencil/run.h"

void equation_plan(equation *eq)
{
    store_plan(&eq->store, &eq->totals, eq->posed.wide_dtype, FORMULA_SUMS);
}

void equation_plan_vector(equation *eq, vector *planned)
{
    store_plan(&eq->store, planned, eq->posed.dtype, eq->posed.points);
}

void equation_free(equation *eq)
{
    for (int index = 0; index < MAX_FORMULAS; index++)
        formula_free(eq->store.context, &eq->formulas[index]);
    store_free(&eq->store);
}

stencl_status equation_run(equation *eq, formula_writer write, const operands *given)
{
    for (formula *f = eq->formulas; f < eq->formulas + MAX_FORMULAS; f++) {
        if (f->write && f->write != write)
            continue;
        f->write = write;
        return formula_run(f, &eq->posed, given);
    }
    return FAIL(STENCL_ERROR_UNSUPPORTED, "a solver holds at most %d formulas", MAX_FORMULAS);
}

stencl_status equation_apply_own(equation *eq, vector *x, vector *y)
{
    const problem *posed = &eq->posed;
    if (posed->is_laplacian)
        return STENCL_OK;
    const stencl_array input = vector_array(x, &posed->mesh);
    const stencl_array output = vector_array(y, &posed->mesh);
    if (posed->options.apply)
        return posed->options.apply(posed->options.user, &input, &output) == 0
                   ? STENCL_OK
                   : FAIL(STENCL_ERROR_CANCELLED, "the apply callback stopped the solve");

    stencl_operator *op = posed->options.op;
    job work;
    TRY(operator_bind(op, &input, &output, op->stencil.run_scalar_count ? posed->scalars : NULL,
                      true, &work));
    TRY(context_enter(op->context));
    const stencl_status status = stencil_run(op->context, &op->stencil, &work);
    context_leave(op->context);
    return status;
}

/* w, x -> A(x), and its dot products with w and with itself. */
static void write_product(spec *s, const problem *posed)
{
    const node_id w = formula_centre(s);
    const node_id y = formula_product(s, posed);
    if (posed->is_laplacian)
        spec_add_output(s, y);
    spec_add_reduction(s, REDUCE_SUM, SPEC_OP(s, OP_MULTIPLY, y, w));
    spec_add_reduction(s, REDUCE_SUM, SPEC_OP(s, OP_MULTIPLY, y, y));
}

stencl_status equation_multiply(equation *eq, vector *x, vector *y, const vector *w,
                                const vector *table, int first)
{
    TRY(equation_apply_own(eq, x, y));
    return equation_run(eq, write_product,
                        &(operands){.in = {w, eq->posed.is_laplacian ? x : y},
                                    .out = {y},
                                    .table = table,
                                    .sums = {first, first + 1}});
}

static void write_zero(spec *s, const problem *posed)
{
    (void)posed;
    spec_add_output(s, spec_constant(s, 0));
}

stencl_status equation_zero(equation *eq, const vector *x)
{
    const lattice line = {.ndim = 1, .axes = {{.size = x->length}}};
    return equation_run(eq, write_zero, &(operands){.out = {x}, .mesh = &line});
}

static void write_combination(spec *s, const problem *posed)
{
    (void)posed;
    const node_id kept = SPEC_OP(s, OP_MULTIPLY, formula_number(s, 0), formula_centre(s));
    spec_add_output(s, SPEC_OP(s, OP_FMA, formula_number(s, 1), formula_centre(s), kept));
}

stencl_status equation_combine(equation *eq, const vector *x, double keep, const vector *y,
                               double factor)
{
    return equation_run(eq, write_combination,
                        &(operands){.in = {x, y}, .out = {x}, .numbers = {keep, factor}});
}
