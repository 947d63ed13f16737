/* Lowering: what a composed stencil comes to for the types of one job. Each stage gets the
 * arithmetic that its operator would have alone. What no output needs is dropped, and a stage that
 * reads only the centre of another's results is merged into it. */
#ifndef STENCIL_LOWER_H
#define STENCIL_LOWER_H

#include "stencil/job.h"
#include "stencil/stencil.h"

/* Gives `st` itself unless it is composed. The result lasts as long as `st`. Needs the context
 * entered. */
stencl_status stencil_lower(const device *target, stencil *st, const job *work, stencil **lowered);

/* The default type of one of its outputs, for the inputs of a job. */
int stencil_result_type(const stencil *st, const job *work, int output);

#endif
