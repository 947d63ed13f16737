/* The generator: the source text of a variant's program. */
#ifndef STENCIL_GENERATE_H
#define STENCIL_GENERATE_H

#include "base/text.h"
#include "stencil/variant.h"

void generate_program(text *source, const char *prelude, const spec *pass, const variant *chosen);

#endif
