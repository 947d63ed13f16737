/* Short names for the operations of a spec, so that a long formula reads like one. */
#ifndef OPS_FILTERS_FORMULA_H
#define OPS_FILTERS_FORMULA_H

#include "stencil/spec.h"

/* Each adds to the spec `s` of its caller. C leaves the order of arguments open, and the order of
 * nodes is a program's identity, so at most one argument may add nodes. */
#define NUMBER(value) spec_constant(s, value)
#define PLUS(a, b) SPEC_OP(s, OP_ADD, a, b)
#define MINUS(a, b) SPEC_OP(s, OP_SUBTRACT, a, b)
#define TIMES(a, b) SPEC_OP(s, OP_MULTIPLY, a, b)
#define OVER(a, b) SPEC_OP(s, OP_DIVIDE, a, b)
#define INVERSE_OF(a) SPEC_OP(s, OP_INVERT, a) /* which must be a normal number, as `a` must */
#define TIMES_PLUS(a, b, c) SPEC_OP(s, OP_FMA, a, b, c)
#define NEGATED(a) SPEC_OP(s, OP_NEGATE, a)
#define SIZE_OF(a) SPEC_OP(s, OP_ABS, a)
#define ROOT_OF(a) SPEC_OP(s, OP_SQRT, a)
#define IF_LESS(a, b, then, otherwise) SPEC_OP(s, OP_IF_LESS, a, b, then, otherwise)
#define IF_AT_MOST(a, b, then, otherwise) SPEC_OP(s, OP_IF_AT_MOST, a, b, then, otherwise)
#define IF_EQUAL(a, b, then, otherwise) SPEC_OP(s, OP_IF_EQUAL, a, b, then, otherwise)

#endif
