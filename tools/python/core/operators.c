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
    views weights;    /* a kernel, or one dense float64 row for each axis */
    PyObject *kernel; /* the list that has those, or NULL */
    /* What the options point to. */
    stencl_border borders[MAX_LIST];
    int32_t orders[MAX_LIST];
    number_list spacing, sigma, rho, scale, offset, max, threshold, nodata, directions;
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
    static const struct {
        const char *name;
        stencl_status (*create)(stencl_context *, int, const stencl_options *, stencl_operator **);
    } filters[] = {
        {"gaussian", stencl_gaussian_create},
        {"gradient", stencl_gradient_create},
        {"sobel", stencl_sobel_create},
        {"laplacian", stencl_laplacian_create},
        {"divergence", stencl_divergence_create},
        {"hessian", stencl_hessian_create},
        {"structure_tensor", stencl_structure_tensor_create},
        {"frangi", stencl_frangi_create},
    };
    for (size_t index = 0; index < sizeof filters / sizeof *filters; index++)
        if (strcmp(r->name, filters[index].name) == 0)
            return filters[index].create(r->context, r->ndim, &r->options, op);
    if (strcmp(r->name, "correlate") == 0)
        return stencl_correlate_create(r->context, r->ndim, r->weights.arrays, &r->options, op);
    if (strcmp(r->name, "separable") == 0)
        return create_separable(r, op);
    return stencl_point_function_create(r->context, r->ndim, &r->function, &r->options, op);
}

int read_operator(PyObject *capsule, void *op)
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

PyObject *operator_capsule(stencl_operator *op)
{
    PyObject *capsule = PyCapsule_New(op, OPERATOR, release_operator);
    if (!capsule)
        stencl_operator_release(op);
    return capsule;
}

static PyObject *create_capsule(const recipe *r)
{
    stencl_operator *op;
    stencl_status status;
    WITHOUT_GIL(status = create(r, &op));
    return succeeded(status) ? operator_capsule(op) : NULL;
}

/* Fills all but the weights. */
static bool read_recipe(recipe *r, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {
        "",           "",       "",         "axes",    "border",  "border_value", "spacing",
        "sigma",      "scheme", "accuracy", "size",    "weights", "unnormalized", "result",
        "norm",       "layout", "scale",    "offset",  "max",     "threshold",    "kernel",
        "source",     "inputs", "outputs",  "scalars", "radius",  "order",        "rho",
        "scales",     "alpha",  "beta",     "gamma",   "dark",    "missing",      "nodata",
        "directions", "sums",   "minima",   "maxima",  NULL,
    };
    *r = (recipe){.options = {.struct_size = sizeof r->options, .borders = r->borders},
                  .function = {.struct_size = sizeof r->function}};
    stencl_options *o = &r->options;
    long long radius = 0;
    const char *scales = NULL;
    Py_ssize_t scale_bytes = 0;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "O&si|$IO&dO&O&iiiipIiiO&O&O&O&O!ssssLO&O&y#dddpiO&O&sss", names,
            read_context, &r->context, &r->name, &r->ndim, &o->axes, read_borders, r->borders,
            &o->border_value, read_numbers, &r->spacing, read_numbers, &r->sigma, &o->scheme,
            &o->accuracy, &o->size, &o->weights, &o->unnormalized, &o->result, &o->norm, &o->layout,
            read_numbers, &r->scale, read_numbers, &r->offset, read_numbers, &r->max, read_numbers,
            &r->threshold, &PyList_Type, &r->kernel, &r->function.source, &r->function.inputs,
            &r->function.outputs, &r->function.scalars, &radius, read_orders, r->orders,
            read_numbers, &r->rho, &scales, &scale_bytes, &o->alpha, &o->beta, &o->gamma, &o->dark,
            &o->missing, read_numbers, &r->nodata, read_numbers, &r->directions, &r->function.sums,
            &r->function.minima, &r->function.maxima))
        return false;
    o->spacing = r->spacing.given;
    o->sigmas = r->sigma.given;
    o->orders = strcmp(r->name, "gaussian") == 0 ? r->orders : NULL;
    o->scale = r->scale.given;
    o->offset = r->offset.given;
    o->max = r->max.given;
    o->threshold = r->threshold.given;
    o->rhos = r->rho.given;
    o->scales = (const void *)scales;
    o->scale_count = scale_bytes / (Py_ssize_t)sizeof(double);
    o->nodata = r->nodata.given;
    o->directions = r->directions.given;
    r->function.radius = radius;
    return true;
}

PyObject *core_create(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    recipe r;
    if (!read_recipe(&r, arguments, keywords))
        return NULL;
    const bool ready = !r.kernel || views_add_all(&r.weights, r.context, r.kernel, false);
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
                     const number_list *margins, long long steps, const char *stop)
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
    if (steps >= 0) {
        status = run_watched_steps(op, held, input_count, scalars->given, steps, stop);
    } else {
        watch_call(stop, held, input_count);
        WITHOUT_GIL(status =
                        stencl_run(op, held->arrays, held->arrays + input_count, scalars->given));
        watch_end();
    }
    if (status == STENCL_ERROR_CANCELLED)
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_False);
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
    long long steps;
    const char *stop;
    if (!PyArg_ParseTuple(arguments, "O&O&O!O!O&O&LO&", read_context, &context, read_operator, &op,
                          &PyList_Type, &inputs, &PyList_Type, &outputs, read_numbers, &scalars,
                          read_numbers, &margins, &steps, read_stop, &stop))
        return NULL;
    views held;
    held.count = 0;
    const bool ready = views_add_all(&held, context, inputs, false) &&
                       views_add_all(&held, context, outputs, true);
    PyObject *finished =
        ready ? run(op, &held, (int)PyList_Size(inputs), &scalars, &margins, steps, stop) : NULL;
    views_release(&held);
    return finished;
}

static PyObject *find_gamma(const recipe *r, views *held, const number_list *margins,
                            const char *stop)
{
    if (margins->given && !trim(held->arrays, margins))
        return NULL;
    double gamma = 0;
    stencl_status status;
    watch_call(stop, held, 1);
    WITHOUT_GIL(status = stencl_frangi_gamma(r->context, held->arrays, &r->options, &gamma));
    watch_end();
    return status == STENCL_ERROR_CANCELLED || succeeded(status) ? PyFloat_FromDouble(gamma) : NULL;
}

PyObject *core_frangi_gamma(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *context;
    PyObject *array;
    PyObject *settings;
    number_list margins;
    const char *stop;
    if (!PyArg_ParseTuple(arguments, "OOO&O&O!", &context, &array, read_numbers, &margins,
                          read_stop, &stop, &PyDict_Type, &settings))
        return NULL;
    PyObject *named = Py_BuildValue("Osi", context, "frangi", 0);
    recipe r;
    views held;
    held.count = 0;
    const bool ready =
        named && read_recipe(&r, named, settings) && views_add(&held, r.context, array, false);
    PyObject *gamma = ready ? find_gamma(&r, &held, &margins, stop) : NULL;
    views_release(&held);
    Py_XDECREF(named);
    return gamma;
}
