/* What the operators and functions of a point function mean, as nodes of a spec. */
#ifndef OPS_LANGUAGE_OPERATIONS_H
#define OPS_LANGUAGE_OPERATIONS_H

#include "ops/language/lexer.h"
#include "stencil/spec.h"

/* How tightly an operator binds, as in C. */
typedef enum binding {
    BINDS_AS_CALL,
    BINDS_AS_OR,
    BINDS_AS_AND,
    BINDS_AS_EQUALITY,
    BINDS_AS_ORDER,
    BINDS_AS_SUM,
    BINDS_AS_PRODUCT,
} binding;

enum { MAX_ARGUMENTS = 3 };

/* A function, or an operator between two values. */
typedef struct point_operation {
    const char *spelling;
    binding binds;
    int argument_count;
    operation op;
    node_id (*build)(spec *s, operation op, const node_id *arguments);
} point_operation;

/* NULL if there is none. */
const point_operation *point_operation_find(token spelling);

/* `condition ? yes : no`, where only 0 is false. */
node_id point_choose(spec *s, node_id condition, node_id yes, node_id no);

node_id point_not(spec *s, node_id value);

#endif
