/* What the files of the extension module stencl._core share. stencl/_core.pyi describes its
 * functions. Whatever fails returns NULL or false, with a Python exception set. */
#ifndef PYTHON_CORE_H
#define PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stencl/stencl.h>

#include <stdbool.h>

/* module.c: raises the library's error, unless `status` is STENCL_OK. */
bool succeeded(stencl_status status);

/* Lets other Python threads run during a statement. */
#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        statement;                                                                                 \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)

/* devices.c */
int read_context(PyObject *capsule, void *context);
PyObject *core_devices(PyObject *module, PyObject *unused);
PyObject *core_open(PyObject *module, PyObject *arguments);
PyObject *core_adopt_queue(PyObject *module, PyObject *handle);
PyObject *core_wait(PyObject *module, PyObject *capsule);
PyObject *core_device_of(PyObject *module, PyObject *capsule);
PyObject *core_counters_of(PyObject *module, PyObject *capsule);
PyObject *core_stream_of(PyObject *module, PyObject *capsule);
PyObject *core_set_stream(PyObject *module, PyObject *arguments);

/* buffers.c */
int read_buffer(PyObject *capsule, void *buffer);
PyObject *core_allocate(PyObject *module, PyObject *arguments);
PyObject *core_transfer(PyObject *module, PyObject *arguments);
PyObject *core_address_of(PyObject *module, PyObject *arguments);
PyObject *core_copy(PyObject *module, PyObject *arguments);

/* arrays.c: views of Python's arrays, which stay valid until they are released. */
enum { MAX_VIEWS = 16 };

typedef struct views {
    int count;
    stencl_array arrays[MAX_VIEWS];
    Py_buffer buffers[MAX_VIEWS];
    stencl_buffer *wrappers[MAX_VIEWS]; /* made here, around another library's memory */
} views;

/* `array` is one of the kinds in _core.pyi, and the caller keeps it alive. */
bool views_add(views *held, stencl_context *context, PyObject *array, bool writable);
bool views_add_all(views *held, stencl_context *context, PyObject *list, bool writable);
void views_release(views *held);
PyObject *core_move_to_cuda(PyObject *module, PyObject *arguments);

/* lists.c: converters for "O&", from None or a sequence. */
enum { MAX_LIST = 16 };

typedef struct number_list {
    const double *given; /* `values`, or NULL for None */
    Py_ssize_t count;
    double values[MAX_LIST];
} number_list;

int read_numbers(PyObject *sequence, void *list);
int read_borders(PyObject *sequence, void *borders); /* fills stencl_border[MAX_LIST] */
int read_orders(PyObject *sequence, void *orders);   /* fills int32_t[MAX_LIST] */

/* watch.c: `stop` is a byte that Python code may set at any time, or NULL. */
int read_stop(PyObject *flag, void *stop); /* for "O&", from None or a bytearray */
bool is_stopped(const char *stop);
/* Between these, the library looks at it before each long activity on this thread. */
void watch_call(const char *stop, const views *held, int input_count);
void watch_end(void);
/* Taking the GIL from a busy thread costs milliseconds, so Ctrl-C is not looked for every time. */
bool is_time_to_check(int64_t *last_tick);
/* Runs steps without the GIL, and gives signal handlers their turn, which may leave an exception.
 */
stencl_status run_watched_steps(stencl_operator *op, const views *held, int input_count,
                                const double *scalars, int64_t steps, const char *stop);

/* operators.c */
PyObject *core_create(PyObject *module, PyObject *arguments, PyObject *keywords);
int read_operator(PyObject *capsule, void *op);
PyObject *operator_capsule(stencl_operator *op);
PyObject *core_radius(PyObject *module, PyObject *capsule);
PyObject *core_run(PyObject *module, PyObject *arguments);
PyObject *core_frangi_gamma(PyObject *module, PyObject *arguments);

/* pipelines.c */
PyObject *core_pipeline(PyObject *module, PyObject *arguments);
PyObject *core_launches(PyObject *module, PyObject *arguments);

/* poisson.c */
PyObject *core_solver(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *core_solve(PyObject *module, PyObject *arguments);

#endif
