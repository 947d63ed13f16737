/* A user's point function, as an operator. */
#include <stencl/custom.h>

#include "base/sized.h"
#include "ops/language/parser.h"
#include "ops/operator.h"

#include <inttypes.h>

enum { MAX_RADIUS = 16 };

static stencl_status fill_spec(stencl_operator *op, const settings *chosen,
                               const stencl_point_function *function, name_table *names)
{
    TRY(names_declare(names, function));
    op->is_point_function = true;
    op->input_count = names->role_counts[ROLE_INPUT];
    op->output_count = names->role_counts[ROLE_OUTPUT] - names->reduction_count;

    spec *s;
    TRY(stencil_add_stage(&op->stencil, &s));
    op->stencil.run_scalar_count = names->role_counts[ROLE_SCALAR];
    for (int k = 0; k < names->role_counts[ROLE_SCALAR]; k++)
        spec_add_run_scalar(s, k);
    const int border = spec_add_scalar(s, chosen->given.border_value);
    for (int k = 0; k < op->input_count; k++)
        spec_add_input(s, k, border);
    return point_parse(function, chosen->axis_count, names, s);
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    name_table names = {0};
    const stencl_status status = fill_spec(op, chosen, data, &names);
    names_free(&names);
    return status;
}

stencl_status stencl_point_function_create(stencl_context *context, int ndim,
                                           const stencl_point_function *function,
                                           const stencl_options *options, stencl_operator **op)
{
    static const operator_kind kind = {.name = "a point function", .build = build};
    CLEAR_RESULT(op);
    REQUIRE(function);
    stencl_point_function given;
    TRY(sized_read(&given, sizeof given, function, "function"));
    if (!given.source)
        return FAIL_ARGUMENT("function.source is NULL");
    if (given.radius < 0 || given.radius > MAX_RADIUS)
        return FAIL_ARGUMENT("function.radius is %" PRId64 ", and must be from 0 to %d",
                             given.radius, MAX_RADIUS);
    return operator_create(&kind, &given, context, ndim, options, op);
}
