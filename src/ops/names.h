/* The words for options' values. */
#ifndef OPS_NAMES_H
#define OPS_NAMES_H

#include <stencl/operator.h>

const char *border_name(stencl_border border);

#endif
