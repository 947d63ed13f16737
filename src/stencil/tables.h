/* A group's table: its weights in device memory, as one variant reads them. A stencil keeps each
 * from its first run on. */
#ifndef STENCIL_TABLES_H
#define STENCIL_TABLES_H

#include "stencil/variant.h"

/* Gives NULL if the group needs none. Otherwise it also sets the arguments that lead into it. `key`
 * is the variant's. */
stencl_status tables_find(stencl_context *context, hash key, const group *g, const variant *chosen,
                          const memory **table, kernel_arguments *arguments);

/* Needs the context not to be entered. */
void tables_free(stencil *st);

#endif
