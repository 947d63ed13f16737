/* How much work a spec is. A step is an operation, a weight or a byte at one point. */
#ifndef STENCIL_COST_H
#define STENCIL_COST_H

#include "stencil/spec.h"

/* Whether it has the same bits on every device. */
bool operation_is_exact(operation op);

/* Of arithmetic, at each point. */
double spec_steps(const spec *s);

#endif
