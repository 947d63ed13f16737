/* The seam between stencils and the two ways to run them: as text for a device's compiler, or as
 * bytecode for the kernels that are built into the library. Nothing else asks which a device has.
 */
#ifndef STENCIL_ENGINE_H
#define STENCIL_ENGINE_H

#include "stencil/variant.h"

/* What the row kernel's schedule has to know. */
typedef struct engine_traits {
    int vectors_at_once; /* by which a row may be overhung */
    int register_rows;   /* of scratch memory */
    bool interprets;     /* a row then takes long to start, unless it follows another on y */
    bool has_one_loop;   /* which is prebuilt, so no registers have to stay in the cache */
} engine_traits;

engine_traits engine_traits_for(const device *target, const group *g);

/* Finds the variant's program in the context, or builds it. */
stencl_status engine_find_stages(stencl_context *context, hash key, const group *g,
                                 const variant *chosen, cached_program **found);

/* Builds kernels that are no stencil. `sizes` is the generated/sizes.h of their `root`, and
 * `wanted` has their names and precision. */
stencl_status engine_add_kernels(stencl_context *context, hash key, const char *root,
                                 const char *sizes, program_source wanted, cached_program **added);

#endif
