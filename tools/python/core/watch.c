/* How a call learns that it is to stop. The library's watcher runs without the GIL, so all that it
 * looks at is a byte that Python code can set. stencl/_interrupts.py is the other half. */
#include "core.h"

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
