/* The stages of the built-in filters that get a compiled loop in the host back end. */
#ifndef PREBUILD_COLLECT_H
#define PREBUILD_COLLECT_H

#include "stencil/spec.h"

/* Calls `visit` for each, some of them several times. A spec lasts only for that call. */
stencl_status for_each_built_in_spec(void (*visit)(const spec *s, const char *name));

#endif
