#include "ops/language/operations.h"

#include "base/integers.h"

static bool is_constant(const spec *s, node_id id, double value)
{
    return s->nodes[id].op == OP_CONSTANT && node_constant(&s->nodes[id]) == value;
}

node_id point_choose(spec *s, node_id condition, node_id yes, node_id no)
{
    /* A comparison makes the choice itself, with no 1 or 0 in between. */
    const node test = s->status == STENCL_OK ? s->nodes[condition] : (node){.op = OP_CONSTANT};
    if (test.op == OP_IF_LESS || test.op == OP_IF_AT_MOST || test.op == OP_IF_EQUAL) {
        const node_id *of = test.operands;
        if (is_constant(s, of[2], 1) && is_constant(s, of[3], 0))
            return SPEC_OP(s, test.op, of[0], of[1], yes, no);
        if (is_constant(s, of[2], 0) && is_constant(s, of[3], 1))
            return SPEC_OP(s, test.op, of[0], of[1], no, yes);
    }
    return SPEC_OP(s, OP_IF_EQUAL, condition, spec_constant(s, 0), no, yes);
}

node_id point_not(spec *s, node_id value)
{
    const node_id zero = spec_constant(s, 0);
    return point_choose(s, value, zero, spec_constant(s, 1));
}

static node_id truth(spec *s, node_id value)
{
    return point_not(s, point_not(s, value));
}

static node_id plain(spec *s, operation op, const node_id *of)
{
    return SPEC_OP(s, op, of[0], of[1], of[2]);
}

static node_id compare(spec *s, operation op, const node_id *of)
{
    const node_id one = spec_constant(s, 1);
    return SPEC_OP(s, op, of[0], of[1], one, spec_constant(s, 0));
}

static node_id compare_swapped(spec *s, operation op, const node_id *of)
{
    return compare(s, op, (const node_id[]){of[1], of[0]});
}

static node_id compare_negated(spec *s, operation op, const node_id *of)
{
    return point_not(s, compare(s, op, of));
}

static node_id both(spec *s, operation op, const node_id *of)
{
    (void)op;
    const node_id second = truth(s, of[1]);
    return point_choose(s, of[0], second, spec_constant(s, 0));
}

static node_id either(spec *s, operation op, const node_id *of)
{
    (void)op;
    const node_id second = truth(s, of[1]);
    return point_choose(s, of[0], spec_constant(s, 1), second);
}

/* A comparison with NaN is false, so `picked` is already right where the second value is NaN. */
static node_id unless_nan(spec *s, node_id first, node_id picked)
{
    return SPEC_OP(s, OP_IF_EQUAL, first, first, picked, first);
}

static node_id smaller(spec *s, operation op, const node_id *of)
{
    return unless_nan(s, of[0], SPEC_OP(s, op, of[0], of[1], of[0], of[1]));
}

static node_id larger(spec *s, operation op, const node_id *of)
{
    return unless_nan(s, of[0], SPEC_OP(s, op, of[1], of[0], of[0], of[1]));
}

static node_id differs_from_itself(spec *s, operation op, const node_id *of)
{
    return compare_negated(s, op, (const node_id[]){of[0], of[0]});
}

static const point_operation OPERATION_TABLE[] = {
    {"||", BINDS_AS_OR, 2, OP_IF_EQUAL, either},
    {"&&", BINDS_AS_AND, 2, OP_IF_EQUAL, both},
    {"==", BINDS_AS_EQUALITY, 2, OP_IF_EQUAL, compare},
    {"!=", BINDS_AS_EQUALITY, 2, OP_IF_EQUAL, compare_negated},
    {"<", BINDS_AS_ORDER, 2, OP_IF_LESS, compare},
    {"<=", BINDS_AS_ORDER, 2, OP_IF_AT_MOST, compare},
    {">", BINDS_AS_ORDER, 2, OP_IF_LESS, compare_swapped},
    {">=", BINDS_AS_ORDER, 2, OP_IF_AT_MOST, compare_swapped},
    {"+", BINDS_AS_SUM, 2, OP_ADD, plain},
    {"-", BINDS_AS_SUM, 2, OP_SUBTRACT, plain},
    {"*", BINDS_AS_PRODUCT, 2, OP_MULTIPLY, plain},
    {"/", BINDS_AS_PRODUCT, 2, OP_DIVIDE, plain},
    {"abs", BINDS_AS_CALL, 1, OP_ABS, plain},
    {"sqrt", BINDS_AS_CALL, 1, OP_SQRT, plain},
    {"min", BINDS_AS_CALL, 2, OP_IF_LESS, smaller},
    {"max", BINDS_AS_CALL, 2, OP_IF_LESS, larger},
    {"fma", BINDS_AS_CALL, 3, OP_FMA, plain},
    {"floor", BINDS_AS_CALL, 1, OP_FLOOR, plain},
    {"isnan", BINDS_AS_CALL, 1, OP_IF_EQUAL, differs_from_itself},
    {"exp", BINDS_AS_CALL, 1, OP_EXP, plain},
    {"log", BINDS_AS_CALL, 1, OP_LOG, plain},
    {"pow", BINDS_AS_CALL, 2, OP_POW, plain},
    {"sin", BINDS_AS_CALL, 1, OP_SIN, plain},
    {"cos", BINDS_AS_CALL, 1, OP_COS, plain},
    {"tan", BINDS_AS_CALL, 1, OP_TAN, plain},
    {"asin", BINDS_AS_CALL, 1, OP_ASIN, plain},
    {"acos", BINDS_AS_CALL, 1, OP_ACOS, plain},
    {"atan", BINDS_AS_CALL, 1, OP_ATAN, plain},
    {"tanh", BINDS_AS_CALL, 1, OP_TANH, plain},
    {"atan2", BINDS_AS_CALL, 2, OP_ATAN2, plain},
};

const point_operation *point_operation_find(token spelling)
{
    for (int k = 0; k < COUNT_OF(OPERATION_TABLE); k++)
        if (token_is(spelling, OPERATION_TABLE[k].spelling))
            return &OPERATION_TABLE[k];
    return NULL;
}
