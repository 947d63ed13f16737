/* stencl's views of Python's buffers and of DLPack's tensors. Nothing is copied. */
#include "core.h"

#include <stencl/cuda.h>
#include <stencl/opencl.h>

/* The start of what a "dltensor" capsule points to, as DLPack's ABI fixes it. */
typedef struct dlpack_tensor {
    char *data;
    int32_t device_type;
    int32_t device_id;
    int32_t ndim;
    uint8_t kind;
    uint8_t bits;
    uint16_t lanes;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL for C order */
    uint64_t byte_offset;
} dlpack_tensor;

typedef struct dlpack_versioned {
    uint32_t version[2];
    void *manager;
    void (*deleter)(void *);
    uint64_t flags;
    dlpack_tensor tensor;
} dlpack_versioned;

enum { DLPACK_CPU = 1, DLPACK_CUDA = 2, DLPACK_PINNED = 3, DLPACK_MANAGED = 13 };
enum { KIND_INT = 0, KIND_UINT = 1, KIND_FLOAT = 2, KIND_OTHER = -1 }; /* DLPack's numbers */

static bool refuse(PyObject *type, const char *message)
{
    PyErr_SetString(type, message);
    return false;
}

static bool start_view(stencl_array *view, int kind, Py_ssize_t size, int ndim)
{
    static const int kinds[] = {
        [STENCL_UINT8] = KIND_UINT,    [STENCL_INT8] = KIND_INT,      [STENCL_UINT16] = KIND_UINT,
        [STENCL_INT16] = KIND_INT,     [STENCL_UINT32] = KIND_UINT,   [STENCL_INT32] = KIND_INT,
        [STENCL_FLOAT32] = KIND_FLOAT, [STENCL_FLOAT64] = KIND_FLOAT,
    };
    if (ndim > STENCL_MAX_DIMS) {
        PyErr_Format(PyExc_ValueError, "an array has %d axes, and the limit is %d", ndim,
                     STENCL_MAX_DIMS);
        return false;
    }
    view->ndim = ndim;
    for (view->dtype = STENCL_UINT8; view->dtype <= STENCL_FLOAT64; view->dtype++)
        if (kinds[view->dtype] == kind && stencl_dtype_size(view->dtype) == (size_t)size)
            return true;
    return refuse(PyExc_TypeError, "an array's elements have a type that stencl lacks");
}

static bool is_empty(const stencl_array *view)
{
    for (int axis = 0; axis < view->ndim; axis++)
        if (view->shape[axis] == 0)
            return true;
    return false;
}

/* To the library, strides that are all 0 mean dense, which would reach past one repeated element.
 * An axis of length 1 never uses its stride, so it can take another. */
static bool settle_strides(stencl_array *view)
{
    bool all_zero = view->ndim > 0 && !is_empty(view);
    for (int axis = 0; axis < view->ndim; axis++)
        all_zero &= view->strides[axis] == 0;
    for (int axis = view->ndim - 1; all_zero && axis >= 0; axis--) {
        if (view->shape[axis] == 1) {
            view->strides[axis] = (int64_t)stencl_dtype_size(view->dtype);
            all_zero = false;
        }
    }
    return !all_zero || refuse(PyExc_ValueError, "an array overlaps itself: its strides are all 0");
}

/* `format` is in the language of the struct module. */
static int kind_of(const char *format)
{
    format += strspn(format, PY_LITTLE_ENDIAN ? "@=<" : "@=>");
    if (strlen(format) != 1)
        return KIND_OTHER;
    return strchr("bhil", *format)   ? KIND_INT
           : strchr("BHIL", *format) ? KIND_UINT
           : strchr("fd", *format)   ? KIND_FLOAT
                                     : KIND_OTHER;
}

static bool view_buffer(const Py_buffer *buffer, stencl_array *view)
{
    if (!start_view(view, kind_of(buffer->format), buffer->itemsize, buffer->ndim))
        return false;
    view->data = buffer->buf;
    for (int axis = 0; axis < view->ndim; axis++) {
        view->shape[axis] = buffer->shape[axis];
        view->strides[axis] = buffer->strides[axis];
    }
    return settle_strides(view);
}

/* Makes a buffer of just the device memory that the view spans around `origin`. */
static bool wrap_device_memory(stencl_context *context, char *origin, stencl_array *view)
{
    int64_t end = (int64_t)stencl_dtype_size(view->dtype);
    for (int axis = 0; axis < view->ndim; axis++) {
        const int64_t reach = view->strides[axis] * (view->shape[axis] - 1);
        if (reach < 0)
            view->offset -= reach;
        else
            end += reach;
    }
    return succeeded(stencl_cuda_buffer_create(context, origin - view->offset,
                                               (size_t)(view->offset + end), &view->buffer));
}

static bool view_tensor(stencl_context *context, const dlpack_tensor *tensor, stencl_array *view)
{
    const int size = tensor->bits / 8;
    if (!start_view(view, tensor->lanes == 1 ? tensor->kind : KIND_OTHER, size, tensor->ndim))
        return false;
    int64_t dense = 1;
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        view->shape[axis] = tensor->shape[axis];
        /* Some releases of CuPy divide a negative stride as unsigned, and this undoes that. */
        const uint64_t stride = (uint64_t)(tensor->strides ? tensor->strides[axis] : dense);
        view->strides[axis] = (int64_t)(stride * (uint64_t)size);
        dense *= view->shape[axis];
    }
    if (!settle_strides(view))
        return false;
    if (is_empty(view)) {
        view->data = view; /* any address serves, where the tensor may have none */
        return true;
    }
    char *origin = tensor->data + tensor->byte_offset;
    switch (tensor->device_type) {
    case DLPACK_CPU:
    case DLPACK_PINNED: view->data = origin; return true;
    case DLPACK_CUDA:
    case DLPACK_MANAGED: return wrap_device_memory(context, origin, view);
    default: return refuse(PyExc_TypeError, "an array is neither in host memory nor CUDA's");
    }
}

static bool view_placed(stencl_context *context, PyObject *placed, stencl_array *view,
                        stencl_buffer **wrapper)
{
    PyObject *memory;
    long long offset;
    int kind;
    int size;
    number_list shape;
    number_list strides;
    if (!PyArg_ParseTuple(placed, "OLCiO&O&", &memory, &offset, &kind, &size, read_numbers, &shape,
                          read_numbers, &strides) ||
        !start_view(view,
                    kind == 'f'   ? KIND_FLOAT
                    : kind == 'u' ? KIND_UINT
                                  : KIND_INT,
                    size, (int)shape.count))
        return false;
    for (int axis = 0; axis < view->ndim; axis++) {
        view->shape[axis] = (int64_t)shape.values[axis];
        view->strides[axis] = (int64_t)strides.values[axis];
    }
    if (!settle_strides(view))
        return false;
    if (is_empty(view)) {
        view->data = view;
        return true;
    }
    view->offset = offset;
    if (PyCapsule_CheckExact(memory))
        return read_buffer(memory, (void *)&view->buffer);
    void *handle = PyLong_AsVoidPtr(memory);
    if (PyErr_Occurred() || !succeeded(stencl_opencl_buffer_create(context, handle, wrapper)))
        return false;
    view->buffer = *wrapper;
    return true;
}

bool views_add(views *held, stencl_context *context, PyObject *array, bool writable)
{
    if (held->count == MAX_VIEWS)
        return refuse(PyExc_ValueError, "there are too many arrays");
    stencl_array *view = &held->arrays[held->count];
    stencl_buffer **wrapper = &held->wrappers[held->count];
    Py_buffer *buffer = &held->buffers[held->count++];
    *view = (stencl_array){.struct_size = sizeof *view};
    buffer->obj = NULL;
    *wrapper = NULL;
    if (PyTuple_Check(array))
        return view_placed(context, array, view, wrapper);
    if (PyCapsule_CheckExact(array)) {
        /* Only borrowed: the capsule keeps its name, and so still frees the tensor. */
        const dlpack_tensor *tensor = PyCapsule_GetPointer(array, "dltensor");
        const bool is_viewed = tensor && view_tensor(context, tensor, view);
        *wrapper = view->buffer;
        return is_viewed;
    }
    return PyObject_GetBuffer(array, buffer, writable ? PyBUF_RECORDS : PyBUF_RECORDS_RO) == 0 &&
           view_buffer(buffer, view);
}

bool views_add_all(views *held, stencl_context *context, PyObject *list, bool writable)
{
    for (Py_ssize_t index = 0; index < PyList_Size(list); index++)
        if (!views_add(held, context, PyList_GetItem(list, index), writable))
            return false;
    return !PyErr_Occurred();
}

void views_release(views *held)
{
    for (; held->count > 0; held->count--) {
        stencl_buffer_release(held->wrappers[held->count - 1]);
        PyBuffer_Release(&held->buffers[held->count - 1]);
    }
}

PyObject *core_move_to_cuda(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *capsule;
    int ordinal;
    if (!PyArg_ParseTuple(arguments, "Oi", &capsule, &ordinal))
        return NULL;
    static const char VERSIONED[] = "dltensor_versioned";
    dlpack_tensor *tensor =
        PyCapsule_IsValid(capsule, VERSIONED)
            ? &((dlpack_versioned *)PyCapsule_GetPointer(capsule, VERSIONED))->tensor
            : PyCapsule_GetPointer(capsule, "dltensor");
    if (!tensor)
        return NULL;
    tensor->device_type = DLPACK_CUDA;
    tensor->device_id = ordinal;
    return Py_NewRef(capsule);
}
