/* A program's text: a back end's prelude, then a root of kernels-cl with its generated includes
 * filled in. */
#ifndef STENCIL_GENERATE_H
#define STENCIL_GENERATE_H

#include "base/text.h"
#include "stencil/variant.h"

void generate_program(text *source, const char *prelude, const group *g, const variant *chosen);

/* For a root that includes only generated/sizes.h. */
void generate_kernels(text *source, const char *prelude, const char *root, const char *sizes);

/* The three generated files. */
void generate_sizes(text *source, const group *g, const variant *chosen);
void generate_form(text *source, const group *g, const variant *chosen);
void generate_point(text *source, const group *g, const variant *chosen);

/* What the kernels call these values. */
const char *type_enumerator(int type);
const char *sum_enumerator(int kind);

#endif
