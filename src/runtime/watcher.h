/* The calling thread's stencl_watcher. */
#ifndef RUNTIME_WATCHER_H
#define RUNTIME_WATCHER_H

#include <stencl/context.h>

#include <stdbool.h>

bool watcher_is_set(void);

/* Tells the watcher, if there is one, what comes next. STENCL_ERROR_CANCELLED if it objects. */
stencl_status watcher_announce(stencl_activity next);

#endif
