/* A group as bytecode, for the back end that has no compiler. */
#ifndef STENCIL_ASSEMBLE_H
#define STENCIL_ASSEMBLE_H

#include "stencil/variant.h"

/* Gives a malloc'd `bytecode`, or NULL if there is no memory. */
void *assemble_bytecode(const group *g, const variant *chosen, size_t *size);

/* The rows of scratch memory that it needs. */
int bytecode_register_rows(const group *g);

#endif
