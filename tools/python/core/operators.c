/* Making operators, as capsules, and running them. */
#include "core.h"

static const char OPERATOR[] = "stencl.operator";

/* All that an operator is made from. */
typedef struct recipe {
    stencl_context *context;
    const char *name;
    int ndim;
    stencl_options options;
    stencl_point_function function;
    views weights; /* a kernel, or one dense float64 row for each axis */
} recipe;

static stencl_status create_separable(const recipe *r, stencl_operator **op)
{
    const double *rows[MAX_VIEWS] = {0};
    int32_t lengths[MAX_VIEWS] = {0};
    for (int axis = 0; axis < r->weights.count; axis++) {
        const stencl_array *row = &r->weights.arrays[axis];
        rows[axis] = row->data;
        lengths[axis] = row->shape[0] < INT32_MAX ? (int32_t)row->shape[0] : INT32_MAX;
    }
    return stencl_separable_create(r->context, r->ndim, rows, lengths, &r->options, op);
}

static stencl_status create(const recipe *r, stencl_operator **op)
{
    if (strcmp(r->name, "gaussian") == 0)
        return stencl_gaussian_create(r->context, r->ndim, &r->options, op);
    if (strcmp(r->name, "gradient") == 0)
        return stencl_gradient_create(r->context, r->ndim, &r->options, op);
    if (strcmp(r->name, "sobel") == 0)
        return stencl_sobel_create(r->context, r->ndim, &r->options, op);
    if (strcmp(r->name, "laplacian") == 0)
        return stencl_laplacian_create(r->context, r->ndim, &r->options, op);
    if (strcmp(r->name, "divergence") == 0)
        return stencl_divergence_create(r->context, r->ndim, &r->options, op);
    if (strcmp(r->name, "correlate") == 0)
        return stencl_correlate_create(r->context, r->ndim, r->weights.arrays, &r->options, op);
    if (strcmp(r->name, "separable") == 0)
        return create_separable(r, op);
    return stencl_point_function_create(r->context, r->ndim, &r->function, &r->options, op);
}

static int read_operator(PyObject *capsule, void *op)
{
    stencl_operator *found = PyCapsule_GetPointer(capsule, OPERATOR);
    *(stencl_operator **)op = found;
    return found != NULL;
}

static void release_operator(PyObject *capsule)
{
    stencl_operator *op = PyCapsule_GetPointer(capsule, OPERATOR);
    WITHOUT_GIL(stencl_operator_release(op));
}

static PyObject *create_capsule(const recipe *r)
{
    stencl_operator *op;
    stencl_status status;
    WITHOUT_GIL(status = create(r, &op));
    if (!succeeded(status))
        return NULL;
    PyObject *capsule = PyCapsule_New(op, OPERATOR, release_operator);
    if (!capsule)
        stencl_operator_release(op);
    return capsule;
}

PyObject *core_create(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {
        "",       "",       "",         "axes",    "border",  "border_value", "spacing",
        "sigma",  "scheme", "accuracy", "size",    "weights", "unnormalized", "result",
        "norm",   "layout", "scale",    "offset",  "max",     "threshold",    "kernel",
        "source", "inputs", "outputs",  "scalars", "radius",  "order",        NULL,
    };
    stencl_border borders[MAX_LIST] = {0};
    int32_t orders[MAX_LIST] = {0};
    recipe r = {.options = {.struct_size = sizeof r.options, .borders = borders},
                .function = {.struct_size = sizeof r.function}};
    stencl_options *o = &r.options;
    struct {
        number_list spacing, sigma, scale, offset, max, threshold;
    } lists = {0};
    PyObject *kernel = NULL;
    long long radius = 0;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "O&si|$IO&dO&O&iiiipIiiO&O&O&O&O!ssssLO&", names, read_context,
            &r.context, &r.name, &r.ndim, &o->axes, read_borders, borders, &o->border_value,
            read_numbers, &lists.spacing, read_numbers, &lists.sigma, &o->scheme, &o->accuracy,
            &o->size, &o->weights, &o->unnormalized, &o->result, &o->norm, &o->layout, read_numbers,
            &lists.scale, read_numbers, &lists.offset, read_numbers, &lists.max, read_numbers,
            &lists.threshold, &PyList_Type, &kernel, &r.function.source, &r.function.inputs,
            &r.function.outputs, &r.function.scalars, &radius, read_orders, orders))
        return NULL;
    o->spacing = lists.spacing.given;
    o->sigmas = lists.sigma.given;
    o->orders = strcmp(r.name, "gaussian") == 0 ? orders : NULL;
    o->scale = lists.scale.given;
    o->offset = lists.offset.given;
    o->max = lists.max.given;
    o->threshold = lists.threshold.given;
    r.function.radius = radius;

    const bool ready = !kernel || views_add_all(&r.weights, r.context, kernel, false);
    PyObject *capsule = ready ? create_capsule(&r) : NULL;
    views_release(&r.weights);
    return capsule;
}

PyObject *core_radius(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    stencl_operator *op;
    stencl_operator_info info = {.struct_size = sizeof info};
    if (!read_operator(capsule, &op) || !succeeded(stencl_operator_describe(op, &info)))
        return NULL;
    PyObject *list = PyList_New(info.ndim);
    for (int axis = 0; list && axis < info.ndim; axis++) {
        PyObject *item = PyLong_FromLongLong(info.radius[axis]);
        if (!item || PyList_SetItem(list, axis, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

/* `margins` has the count before and the count after for each axis in turn. */
static bool trim(stencl_array *input, const number_list *margins)
{
    int64_t start[STENCL_MAX_DIMS];
    int64_t shape[STENCL_MAX_DIMS];
    const double *margin = margins->values;
    for (int axis = 0; axis < input->ndim; axis++, margin += 2) {
        start[axis] = (int64_t)margin[0];
        shape[axis] = input->shape[axis] - start[axis] - (int64_t)margin[1];
    }
    return succeeded(stencl_array_region(input, start, shape));
}

static PyObject *run(stencl_operator *op, views *held, int input_count, const number_list *scalars,
                     const number_list *margins, const char *stop)
{
    stencl_operator_info info = {.struct_size = sizeof info};
    if (!succeeded(stencl_operator_describe(op, &info)))
        return NULL;
    if (input_count != info.input_count || held->count - input_count != info.output_count ||
        scalars->count != info.scalar_count) {
        PyErr_Format(PyExc_TypeError, "the operator takes %d inputs, %d outputs and %d scalars",
                     info.input_count, info.output_count, info.scalar_count);
        return NULL;
    }
    for (int index = 0; margins->given && index < input_count; index++)
        if (!trim(&held->arrays[index], margins))
            return NULL;
    stencl_status status;
    watch_call(stop, held, input_count);
    WITHOUT_GIL(status = stencl_run(op, held->arrays, held->arrays + input_count, scalars->given));
    watch_end();
    if (status == STENCL_ERROR_CANCELLED)
        return Py_NewRef(Py_False);
    return succeeded(status) ? Py_NewRef(Py_True) : NULL;
}

PyObject *core_run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    stencl_context *context;
    stencl_operator *op;
    PyObject *inputs;
    PyObject *outputs;
    number_list scalars;
    number_list margins;
    const char *stop;
    if (!PyArg_ParseTuple(arguments, "O&O&O!O!O&O&O&", read_context, &context, read_operator, &op,
                          &PyList_Type, &inputs, &PyList_Type, &outputs, read_numbers, &scalars,
                          read_numbers, &margins, read_stop, &stop))
        return NULL;
    views held;
    held.count = 0;
    const bool ready = views_add_all(&held, context, inputs, false) &&
                       views_add_all(&held, context, outputs, true);
    PyObject *finished =
        ready ? run(op, &held, (int)PyList_Size(inputs), &scalars, &margins, stop) : NULL;
    views_release(&held);
    return finished;
}
