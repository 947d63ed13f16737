/* The generator's twin for a back end with no compiler: a variant's point function as bytecode. */
#ifndef STENCIL_ASSEMBLE_H
#define STENCIL_ASSEMBLE_H

#include "stencil/variant.h"

/* Gives a malloc'd bytecode of `size` bytes, or NULL. It uses at most a row of scratch memory for
 * each node, from the tile's first register. */
void *assemble_bytecode(const spec *pass, const variant *chosen, size_t *size);

#endif
