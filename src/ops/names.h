/* The words for options' values. */
#ifndef OPS_NAMES_H
#define OPS_NAMES_H

#include <stencl/operator.h>

const char *border_name(stencl_border border);

/* Of one stencl_result flag; NULL if it is none. */
const char *result_name(uint32_t flag);

#endif
