#include "runtime/watcher.h"

#include "base/error.h"

static _Thread_local stencl_watcher current;
static _Thread_local void *current_user;

void stencl_watch(stencl_watcher watcher, void *user)
{
    current = watcher;
    current_user = user;
}

bool watcher_is_set(void)
{
    return current != NULL;
}

stencl_status watcher_announce(stencl_activity next)
{
    if (!current || current(current_user, next) == 0)
        return STENCL_OK;
    return FAIL(STENCL_ERROR_CANCELLED, "the watcher stopped the call before %s",
                next == STENCL_ACTIVITY_COMPILE ? "a compile" : "a piece of its work");
}
