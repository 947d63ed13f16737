/* Where a spec's values wait, for whoever cannot leave that to a compiler. */
#ifndef STENCIL_SLOTS_H
#define STENCIL_SLOTS_H

#include "stencil/spec.h"

/* Sets `slots`, `slot_count` and `number_count`. A node with no operands has the slot NONE, since
 * it can be fetched again. */
stencl_status assign_slots(spec *s);

#endif
