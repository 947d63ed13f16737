/* Devices, and contexts as capsules. */
#include "core.h"

#include <stencl/cuda.h>
#include <stencl/opencl.h>

static const char CONTEXT[] = "stencl.context";

int read_context(PyObject *capsule, void *context)
{
    stencl_context *found = PyCapsule_GetPointer(capsule, CONTEXT);
    *(stencl_context **)context = found;
    return found != NULL;
}

static void release_context(PyObject *capsule)
{
    stencl_context *context = PyCapsule_GetPointer(capsule, CONTEXT);
    WITHOUT_GIL(stencl_context_release(context));
}

/* A driver's names need not be UTF-8. */
static PyObject *text_of(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *describe(const stencl_device_info *info)
{
    const char *type = info->type == STENCL_DEVICE_CPU   ? "cpu"
                       : info->type == STENCL_DEVICE_GPU ? "gpu"
                                                         : "other";
    return Py_BuildValue(
        "{ss ss sN sN sN ss si sO sO sK sK ss}", "selector", info->selector, "backend",
        info->backend, "name", text_of(info->name), "platform", text_of(info->platform), "driver",
        text_of(info->driver), "type", type, "compute_units", info->compute_units, "has_float64",
        info->has_float64 ? Py_True : Py_False, "same_bits", info->same_bits ? Py_True : Py_False,
        "memory", (unsigned long long)info->memory, "largest_buffer",
        (unsigned long long)info->largest_buffer, "unusable", info->unusable);
}

PyObject *core_devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    int count = 0;
    stencl_status status;
    WITHOUT_GIL(status = stencl_device_count(&count));
    PyObject *list = succeeded(status) ? PyList_New(count) : NULL;
    for (int index = 0; list && index < count; index++) {
        stencl_device_info info = {.struct_size = sizeof info};
        WITHOUT_GIL(status = stencl_device_describe(index, &info));
        PyObject *item = succeeded(status) ? describe(&info) : NULL;
        if (!item || PyList_SetItem(list, index, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *context_capsule(stencl_context *context)
{
    PyObject *capsule = PyCapsule_New(context, CONTEXT, release_context);
    if (!capsule)
        stencl_context_release(context);
    return capsule;
}

PyObject *core_open(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *selector;
    if (!PyArg_ParseTuple(arguments, "z", &selector))
        return NULL;
    stencl_context *context;
    stencl_status status;
    WITHOUT_GIL(status = stencl_context_create(selector, &context));
    return succeeded(status) ? context_capsule(context) : NULL;
}

PyObject *core_adopt_queue(PyObject *Py_UNUSED(module), PyObject *handle)
{
    void *queue = PyLong_AsVoidPtr(handle);
    if (PyErr_Occurred())
        return NULL;
    stencl_context *context;
    stencl_status status;
    WITHOUT_GIL(status = stencl_opencl_context_create(queue, &context));
    return succeeded(status) ? context_capsule(context) : NULL;
}

PyObject *core_wait(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    stencl_context *context;
    if (!read_context(capsule, &context))
        return NULL;
    stencl_status status;
    WITHOUT_GIL(status = stencl_wait(context));
    return succeeded(status) ? Py_NewRef(Py_None) : NULL;
}

PyObject *core_device_of(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    stencl_context *context;
    stencl_device_info info = {.struct_size = sizeof info};
    if (!read_context(capsule, &context) || !succeeded(stencl_context_device(context, &info)))
        return NULL;
    return describe(&info);
}

PyObject *core_counters_of(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    stencl_context *context;
    if (!read_context(capsule, &context))
        return NULL;
    stencl_counters now = {.struct_size = sizeof now};
    stencl_status status;
    WITHOUT_GIL(status = stencl_context_counters(context, &now));
    if (!succeeded(status))
        return NULL;
    return Py_BuildValue("{sL sL sL sL sL sL}", "compiles", (long long)now.compiles, "disk_hits",
                         (long long)now.disk_hits, "launches", (long long)now.launches,
                         "allocations", (long long)now.allocations, "waits", (long long)now.waits,
                         "host_calls", (long long)now.host_calls);
}

PyObject *core_stream_of(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    stencl_context *context;
    struct CUstream_st *stream;
    if (!read_context(capsule, &context) ||
        !succeeded(stencl_cuda_context_handles(context, NULL, NULL, &stream)))
        return NULL;
    return PyLong_FromVoidPtr(stream);
}

PyObject *core_set_stream(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    stencl_context *context;
    PyObject *handle;
    if (!PyArg_ParseTuple(arguments, "O&O", read_context, &context, &handle))
        return NULL;
    struct CUstream_st *stream = PyLong_AsVoidPtr(handle);
    if (PyErr_Occurred())
        return NULL;
    stencl_status status;
    WITHOUT_GIL(status = stencl_cuda_context_set_stream(context, stream));
    return succeeded(status) ? Py_NewRef(Py_None) : NULL;
}
