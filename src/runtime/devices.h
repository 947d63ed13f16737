/* The back ends, and the devices that they find. */
#ifndef RUNTIME_DEVICES_H
#define RUNTIME_DEVICES_H

#include "backend/backend.h"

/* In order of preference, and ended by NULL. */
extern const backend *const all_backends[];

/* Gives a malloc'd list. STENCL_ERROR_NO_DEVICE, with the reason, if it would be empty. */
stencl_status devices_list(const backend *source, device **devices, int *count);

/* The table's `open` and `adopt`, with the care that drivers need. */
stencl_status devices_open(const device *chosen, void **session);
stencl_status devices_adopt(const backend *source, const native_handles *theirs, device *found,
                            void **session);

#endif
