/* A solve, during which Python's signal handlers and the caller's callback get their turn. */
#include "core.h"

#include <time.h>

/* Taking the GIL from a busy thread costs milliseconds, so Ctrl-C is not looked for every time. */
enum { SIGNAL_CHECKS_A_SECOND = 10, NANOSECONDS = 1000000000 };

typedef struct watcher {
    PyThreadState *thread;
    PyObject *callback; /* or None */
    int64_t last_tick;
    const char *stop;
    bool is_trial; /* `stop` was set from the start */
} watcher;

static bool is_time_to_check(watcher *watch)
{
    struct timespec now = {0};
    if (!timespec_get(&now, TIME_UTC))
        return true;
    const int64_t previous = watch->last_tick;
    watch->last_tick = (int64_t)now.tv_sec * SIGNAL_CHECKS_A_SECOND +
                       now.tv_nsec / (NANOSECONDS / SIGNAL_CHECKS_A_SECOND);
    return watch->last_tick != previous;
}

static int on_progress(void *user, int64_t iterations, double residual)
{
    watcher *watch = user;
    /* Once it iterates, it looks for signals here, and starting again would waste the work. */
    if (watch->is_trial) {
        watch_end();
        watch->stop = NULL;
    }
    if (is_stopped(watch->stop))
        return 1;
    if (watch->callback == Py_None && !is_time_to_check(watch))
        return 0;
    PyEval_RestoreThread(watch->thread);
    if (PyErr_CheckSignals() == 0 && watch->callback != Py_None)
        Py_XDECREF(PyObject_CallFunction(watch->callback, "Ld", (long long)iterations, residual));
    const bool raised = PyErr_Occurred() != NULL;
    watch->thread = PyEval_SaveThread();
    return raised;
}

/* `held` has f, perhaps a guess, and u. */
static PyObject *solve(stencl_context *context, const views *held, stencl_solver_options options,
                       PyObject *callback, const char *stop)
{
    const stencl_array *arrays = held->arrays;
    stencl_solver_result result = {.struct_size = sizeof result};
    watcher watch = {.thread = PyEval_SaveThread(),
                     .callback = callback,
                     .stop = stop,
                     .is_trial = is_stopped(stop)};
    watch_call(stop, held, held->count - 1);
    options.progress = on_progress;
    options.user = &watch;
    const stencl_status status =
        stencl_poisson(context, arrays, held->count > 2 ? arrays + 1 : NULL,
                       arrays + held->count - 1, &options, &result);
    watch_end();
    PyEval_RestoreThread(watch.thread);
    if (status == STENCL_ERROR_CANCELLED && is_stopped(watch.stop))
        return Py_NewRef(Py_None);

    const bool stopped = status == STENCL_ERROR_NOT_CONVERGED || status == STENCL_ERROR_CANCELLED;
    if (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_StopIteration))
        PyErr_Clear();
    if (PyErr_Occurred() || (!stopped && !succeeded(status)))
        return NULL;
    return Py_BuildValue("z{sO ss sL sd sd sd}",
                         status == STENCL_ERROR_NOT_CONVERGED ? stencl_error_message() : NULL,
                         "converged", result.converged ? Py_True : Py_False, "stop",
                         stencl_stop_name(result.stop), "iterations", (long long)result.iterations,
                         "residual", result.residual, "tolerance", result.tolerance, "removed_mean",
                         result.removed_mean);
}

PyObject *core_poisson(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {
        "",
        "",
        "",
        "",
        "",
        "border",
        "border_value",
        "spacing",
        "method",
        "preconditioner",
        "tolerance",
        "max_iterations",
        "restart",
        NULL,
    };
    stencl_context *context;
    PyObject *inputs;
    PyObject *u;
    PyObject *callback;
    const char *stop;
    stencl_border borders[MAX_LIST] = {0};
    number_list spacing = {0};
    long long max_iterations = 0;
    stencl_solver_options options = {.struct_size = sizeof options, .borders = borders};
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "O&O!OOO&|$O&dO&iidLi", names, read_context, &context,
            &PyList_Type, &inputs, &u, &callback, read_stop, &stop, read_borders, borders,
            &options.border_value, read_numbers, &spacing, &options.method, &options.preconditioner,
            &options.tolerance, &max_iterations, &options.restart))
        return NULL;
    options.spacing = spacing.given;
    options.max_iterations = max_iterations;

    views held = {0};
    const bool ready =
        views_add_all(&held, context, inputs, false) && views_add(&held, context, u, true);
    PyObject *outcome = ready ? solve(context, &held, options, callback, stop) : NULL;
    views_release(&held);
    return outcome;
}
