/* Solvers. During a solve, Python's signal handlers and the caller's callback get their turn. */
#include "core.h"

static const char SOLVER[] = "stencl.solver";

typedef struct watcher {
    PyThreadState *thread;
    PyObject *callback; /* or None */
    int64_t last_tick;
    const char *stop;
    bool is_trial; /* `stop` was set from the start */
} watcher;

typedef struct held_solver {
    stencl_solver *solver;
    watcher *watch; /* of the solve under way, if there is one */
} held_solver;

static int on_progress(void *user, int64_t iterations, double residual)
{
    watcher *watch = ((held_solver *)user)->watch;
    /* Once it iterates, it looks for signals here, and starting again would waste the work. */
    if (watch->is_trial) {
        watch_end();
        watch->stop = NULL;
    }
    if (is_stopped(watch->stop))
        return 1;
    if (watch->callback == Py_None && !is_time_to_check(&watch->last_tick))
        return 0;
    PyEval_RestoreThread(watch->thread);
    if (PyErr_CheckSignals() == 0 && watch->callback != Py_None)
        Py_XDECREF(PyObject_CallFunction(watch->callback, "Ld", (long long)iterations, residual));
    const bool raised = PyErr_Occurred() != NULL;
    watch->thread = PyEval_SaveThread();
    return raised;
}

static void release(held_solver *own)
{
    WITHOUT_GIL(stencl_solver_release(own->solver));
    PyMem_Free(own);
}

static void release_capsule(PyObject *capsule)
{
    release(PyCapsule_GetPointer(capsule, SOLVER));
}

static PyObject *create(stencl_context *context, stencl_dtype dtype, const number_list *sizes,
                        stencl_solver_options options, const views *held, const char *stop)
{
    held_solver *own = PyMem_Calloc(1, sizeof *own);
    if (!own)
        return PyErr_NoMemory();
    int64_t shape[MAX_LIST] = {0};
    for (Py_ssize_t axis = 0; axis < sizes->count; axis++)
        shape[axis] = (int64_t)sizes->values[axis];
    options.progress = on_progress;
    options.user = own;
    stencl_status status;
    watch_call(stop, held, held->count);
    WITHOUT_GIL(status = stencl_solver_create(context, dtype, (int)sizes->count, shape, &options,
                                              &own->solver));
    watch_end();
    PyObject *made = NULL;
    if (status == STENCL_ERROR_CANCELLED)
        made = Py_NewRef(Py_None);
    else if (succeeded(status))
        made = PyCapsule_New(own, SOLVER, release_capsule);
    if (!made || made == Py_None)
        release(own);
    return made;
}

PyObject *core_solver(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"",
                            "",
                            "",
                            "",
                            "conductivity",
                            "fixed",
                            "values",
                            "absorption",
                            "uniform_value",
                            "uniform_absorption",
                            "axes",
                            "border",
                            "border_value",
                            "spacing",
                            "method",
                            "preconditioner",
                            "tolerance",
                            "max_iterations",
                            "restart",
                            NULL};
    stencl_context *context;
    int dtype;
    const char *stop;
    PyObject *domain[4] = {NULL};
    stencl_border borders[MAX_LIST] = {0};
    number_list shape;
    number_list spacing = {0};
    long long max_iterations = 0;
    stencl_solver_options options = {.struct_size = sizeof options, .borders = borders};
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "O&iO&O&|$OOOOddIO&dO&iidLi", names, read_context, &context,
            &dtype, read_numbers, &shape, read_stop, &stop, &domain[0], &domain[1], &domain[2],
            &domain[3], &options.uniform_value, &options.uniform_absorption, &options.axes,
            read_borders, borders, &options.border_value, read_numbers, &spacing, &options.method,
            &options.preconditioner, &options.tolerance, &max_iterations, &options.restart))
        return NULL;
    options.spacing = spacing.given;
    options.max_iterations = max_iterations;

    const stencl_array **const places[] = {&options.conductivity, &options.fixed, &options.values,
                                           &options.absorption};
    views held = {0};
    bool ready = true;
    for (size_t index = 0; ready && index < Py_ARRAY_LENGTH(domain); index++) {
        if (!domain[index])
            continue;
        *places[index] = &held.arrays[held.count];
        ready = views_add(&held, context, domain[index], false);
    }
    PyObject *made =
        ready ? create(context, (stencl_dtype)dtype, &shape, options, &held, stop) : NULL;
    views_release(&held);
    return made;
}

/* `held` has f, perhaps a guess, and u. */
static PyObject *solve(held_solver *own, const views *held, PyObject *callback, const char *stop)
{
    if (own->watch)
        return PyErr_Format(PyExc_ValueError, "the solver is in the middle of another solve");
    const stencl_array *arrays = held->arrays;
    stencl_solver_result result = {.struct_size = sizeof result};
    watcher watch = {.callback = callback, .stop = stop, .is_trial = is_stopped(stop)};
    own->watch = &watch;
    watch.thread = PyEval_SaveThread();
    watch_call(stop, held, held->count - 1);
    const stencl_status status =
        stencl_solve(own->solver, arrays, held->count > 2 ? arrays + 1 : NULL,
                     arrays + held->count - 1, &result);
    watch_end();
    PyEval_RestoreThread(watch.thread);
    own->watch = NULL;
    if (status == STENCL_ERROR_CANCELLED && is_stopped(watch.stop))
        return Py_NewRef(Py_None);

    const bool stopped = status == STENCL_ERROR_NOT_CONVERGED || status == STENCL_ERROR_CANCELLED;
    if (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_StopIteration))
        PyErr_Clear();
    if (PyErr_Occurred() || (!stopped && !succeeded(status)))
        return NULL;
    return Py_BuildValue(
        "z{sO ss sL sd sd sd sL sK}",
        status == STENCL_ERROR_NOT_CONVERGED ? stencl_error_message() : NULL, "converged",
        result.converged ? Py_True : Py_False, "stop", stencl_stop_name(result.stop), "iterations",
        (long long)result.iterations, "residual", result.residual, "tolerance", result.tolerance,
        "removed_mean", result.removed_mean, "floating_regions", (long long)result.floating_regions,
        "device_bytes", (unsigned long long)result.device_bytes);
}

PyObject *core_solve(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    stencl_context *context;
    PyObject *capsule;
    PyObject *inputs;
    PyObject *u;
    PyObject *callback;
    const char *stop;
    if (!PyArg_ParseTuple(arguments, "O&OO!OOO&", read_context, &context, &capsule, &PyList_Type,
                          &inputs, &u, &callback, read_stop, &stop))
        return NULL;
    held_solver *own = PyCapsule_GetPointer(capsule, SOLVER);
    views held = {0};
    const bool ready =
        own && views_add_all(&held, context, inputs, false) && views_add(&held, context, u, true);
    PyObject *outcome = ready ? solve(own, &held, callback, stop) : NULL;
    views_release(&held);
    return outcome;
}
