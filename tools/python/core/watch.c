/* How a call learns that it is to stop. The library's watcher runs without the GIL, so all that it
 * looks at is a byte that Python code can set. stencl/_interrupts.py is the other half. */
#include "core.h"

#include <time.h>

enum { SIGNAL_CHECKS_A_SECOND = 10, NANOSECONDS = 1000000000 };

int read_stop(PyObject *flag, void *stop)
{
    const char *byte = NULL;
    if (flag != Py_None) {
        if (!PyByteArray_Check(flag) || PyByteArray_Size(flag) != 1) {
            PyErr_SetString(PyExc_TypeError, "stop must be a bytearray of one byte, or None");
            return 0;
        }
        byte = PyByteArray_AsString(flag);
    }
    *(const char **)stop = byte;
    return 1;
}

bool is_stopped(const char *stop)
{
    return stop && *(const volatile char *)stop;
}

static int on_activity(void *stop, stencl_activity next)
{
    (void)next;
    return is_stopped(stop);
}

/* A compile may come between two slabs, and a call that has changed its input cannot start again.
 */
static int on_activity_in_place(void *stop, stencl_activity next)
{
    return next == STENCL_ACTIVITY_PIECE && is_stopped(stop);
}

static bool is_in_place(const views *held, int input_count)
{
    for (int output = input_count; output < held->count; output++)
        for (int input = 0; input < input_count; input++)
            if (held->arrays[input].data == held->arrays[output].data)
                return true;
    return false;
}

void watch_call(const char *stop, const views *held, int input_count)
{
    if (stop)
        stencl_watch(is_in_place(held, input_count) ? on_activity_in_place : on_activity,
                     (void *)stop);
}

void watch_end(void)
{
    stencl_watch(NULL, NULL);
}

bool is_time_to_check(int64_t *last_tick)
{
    struct timespec now = {0};
    if (!timespec_get(&now, TIME_UTC))
        return true;
    const int64_t previous = *last_tick;
    *last_tick = (int64_t)now.tv_sec * SIGNAL_CHECKS_A_SECOND +
                 now.tv_nsec / (NANOSECONDS / SIGNAL_CHECKS_A_SECOND);
    return *last_tick != previous;
}

typedef struct step_watcher {
    PyThreadState *thread;
    int64_t last_tick;
    const char *stop;
    bool is_trial; /* `stop` was set from the start */
    bool is_in_place;
} step_watcher;

static int on_step(void *user, stencl_activity next)
{
    step_watcher *watch = user;
    if (next != STENCL_ACTIVITY_PIECE)
        return !watch->is_in_place && is_stopped(watch->stop);
    /* From here it looks for signals itself, and starting again would waste the work. */
    if (watch->is_trial)
        watch->stop = NULL;
    if (is_stopped(watch->stop))
        return 1;
    if (!is_time_to_check(&watch->last_tick))
        return 0;
    PyEval_RestoreThread(watch->thread);
    const bool raised = PyErr_CheckSignals() != 0;
    watch->thread = PyEval_SaveThread();
    return raised;
}

stencl_status run_watched_steps(stencl_operator *op, const views *held, int input_count,
                                const double *scalars, int64_t steps, const char *stop)
{
    step_watcher watch = {
        .stop = stop, .is_trial = is_stopped(stop), .is_in_place = is_in_place(held, input_count)};
    (void)is_time_to_check(&watch.last_tick);
    watch.thread = PyEval_SaveThread();
    stencl_watch(on_step, &watch);
    const stencl_status status =
        stencl_run_steps(op, held->arrays, held->arrays + input_count, scalars, steps);
    watch_end();
    PyEval_RestoreThread(watch.thread);
    return status;
}
