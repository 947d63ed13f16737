/* Turns a point function's source into the nodes and outputs of a spec. */
#ifndef OPS_POINT_PARSER_H
#define OPS_POINT_PARSER_H

#include "ops/point_names.h"

/* `s` already has the inputs and scalars of `names`, in their places. */
stencl_status point_parse(const stencl_point_function *function, int axis_count, name_table *names,
                          spec *s);

#endif
