/* Device memory, as capsules. */
#include "core.h"

#include <stencl/cuda.h>

static const char BUFFER[] = "stencl.buffer";

int read_buffer(PyObject *capsule, void *buffer)
{
    stencl_buffer *found = PyCapsule_GetPointer(capsule, BUFFER);
    *(stencl_buffer **)buffer = found;
    return found != NULL;
}

static void release_buffer(PyObject *capsule)
{
    stencl_buffer *buffer = PyCapsule_GetPointer(capsule, BUFFER);
    WITHOUT_GIL(stencl_buffer_release(buffer));
}

PyObject *core_allocate(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    stencl_context *context;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "O&n", read_context, &context, &size))
        return NULL;
    stencl_buffer *buffer;
    stencl_status status;
    WITHOUT_GIL(status = stencl_buffer_create(context, (size_t)size, &buffer));
    if (!succeeded(status))
        return NULL;
    PyObject *capsule = PyCapsule_New(buffer, BUFFER, release_buffer);
    if (!capsule)
        stencl_buffer_release(buffer);
    return capsule;
}

PyObject *core_transfer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    stencl_buffer *buffer;
    Py_ssize_t offset;
    PyObject *host;
    int to_host;
    Py_buffer bytes;
    if (!PyArg_ParseTuple(arguments, "O&nOp", read_buffer, &buffer, &offset, &host, &to_host) ||
        PyObject_GetBuffer(host, &bytes, to_host ? PyBUF_CONTIG : PyBUF_CONTIG_RO) != 0)
        return NULL;
    const size_t size = (size_t)bytes.len;
    stencl_status status;
    WITHOUT_GIL(status = to_host ? stencl_buffer_read(buffer, (size_t)offset, bytes.buf, size)
                                 : stencl_buffer_write(buffer, (size_t)offset, bytes.buf, size));
    const bool is_done = succeeded(status);
    PyBuffer_Release(&bytes);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

PyObject *core_address_of(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    stencl_buffer *buffer;
    int is_cuda;
    void *address;
    if (!PyArg_ParseTuple(arguments, "O&p", read_buffer, &buffer, &is_cuda) ||
        !succeeded(is_cuda ? stencl_cuda_buffer_handle(buffer, &address)
                           : stencl_buffer_data(buffer, &address)))
        return NULL;
    return PyLong_FromVoidPtr(address);
}

PyObject *core_copy(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    stencl_context *context;
    PyObject *from;
    PyObject *to;
    if (!PyArg_ParseTuple(arguments, "O&OO", read_context, &context, &from, &to))
        return NULL;
    views held = {0};
    bool is_done = views_add(&held, context, from, false) && views_add(&held, context, to, true);
    if (is_done) {
        stencl_status status;
        WITHOUT_GIL(status = stencl_copy(context, &held.arrays[0], &held.arrays[1]));
        is_done = succeeded(status);
    }
    views_release(&held);
    return is_done ? Py_NewRef(Py_None) : NULL;
}
