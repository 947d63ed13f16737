/* Contexts that make the programs of a CPU or a GPU and launch nothing. */
#ifndef CONFORMANCE_DRY_H
#define CONFORMANCE_DRY_H

#include "runtime/context.h"
#include "suite.h"

/* Stands for the compiler. It is NULL to compile nothing. */
typedef stencl_status (*dry_compiler)(const program_source *source);

/* One at a time. */
stencl_context *dry_context(stencl_device_type type, const char *prelude, dry_compiler compile);

/* A bit for each of the context's first 64 programs that has been launched since the last call. */
uint64_t dry_take_launched(void);

#endif
