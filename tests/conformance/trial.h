/* One run of one variant on one shape, with everything about it checked. */
#ifndef CONFORMANCE_TRIAL_H
#define CONFORMANCE_TRIAL_H

#include "variant.h"

/* Fails the test unless the results agree with the reference, have the same bits as the host back
 * end's, and are the only bytes that changed. `number` picks the data, whether it has NaN and
 * infinities, and which arrays are device buffers. */
void trial_run(const variant *v, const int64_t sizes[MAX_FILTERED_AXES], int number);

/* Fails the test unless the results have the same bits when each stage has a launch of its own.
 * Gives whether that took more launches. */
bool trial_compare_unfused(const variant *v, const int64_t sizes[MAX_FILTERED_AXES], int number);

/* Only hands the same work to another context, and gives its status. */
stencl_status trial_submit(const variant *v, const int64_t sizes[MAX_FILTERED_AXES],
                           stencl_context *context);

#endif
