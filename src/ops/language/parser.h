/* Turns a point function's source into the nodes and outputs of a spec. */
#ifndef OPS_LANGUAGE_PARSER_H
#define OPS_LANGUAGE_PARSER_H

#include "ops/language/names.h"

/* `s` already has the inputs and scalars of `names`, in their places. */
stencl_status point_parse(const stencl_point_function *function, int axis_count, name_table *names,
                          spec *s);

#endif
