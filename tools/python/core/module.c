/* The module's table, its errors and its words. */
#include "core.h"

bool succeeded(stencl_status status)
{
    if (status == STENCL_OK)
        return true;
    /* Copied first: running Python code may release a handle, which ends the message's life. */
    const char *text = stencl_error_message();
    PyObject *message = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    const char *name = status == STENCL_ERROR_COMPILE ? "CompileError" : "DeviceError";
    PyObject *type = NULL;
    if (status == STENCL_ERROR_ARGUMENT || status == STENCL_ERROR_MEMORY) {
        type = Py_NewRef(status == STENCL_ERROR_ARGUMENT ? PyExc_ValueError : PyExc_MemoryError);
    } else if (message) {
        PyObject *errors = PyImport_ImportModule("stencl._errors");
        type = errors ? PyObject_GetAttrString(errors, name) : NULL;
        Py_XDECREF(errors);
    }
    if (type && message)
        PyErr_SetObject(type, message);
    Py_XDECREF(type);
    Py_XDECREF(message);
    return false;
}

static PyObject *core_version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return PyUnicode_FromString(stencl_version());
}

static PyObject *core_lookup(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *option;
    const char *word;
    int value;
    if (!PyArg_ParseTuple(arguments, "ss", &option, &word) ||
        !succeeded(stencl_lookup(option, word, &value)))
        return NULL;
    return PyLong_FromLong(value);
}

#define WITH_KEYWORDS(function)                                                                    \
    (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

static PyMethodDef functions[] = {
    {"version", core_version, METH_NOARGS, NULL},
    {"lookup", core_lookup, METH_VARARGS, NULL},
    {"devices", core_devices, METH_NOARGS, NULL},
    {"open", core_open, METH_VARARGS, NULL},
    {"adopt_queue", core_adopt_queue, METH_O, NULL},
    {"wait", core_wait, METH_O, NULL},
    {"device_of", core_device_of, METH_O, NULL},
    {"counters_of", core_counters_of, METH_O, NULL},
    {"stream_of", core_stream_of, METH_O, NULL},
    {"set_stream", core_set_stream, METH_VARARGS, NULL},
    {"allocate", core_allocate, METH_VARARGS, NULL},
    {"transfer", core_transfer, METH_VARARGS, NULL},
    {"address_of", core_address_of, METH_VARARGS, NULL},
    {"copy", core_copy, METH_VARARGS, NULL},
    {"move_to_cuda", core_move_to_cuda, METH_VARARGS, NULL},
    {"create", WITH_KEYWORDS(core_create), NULL},
    {"radius", core_radius, METH_O, NULL},
    {"run", core_run, METH_VARARGS, NULL},
    {"frangi_gamma", core_frangi_gamma, METH_VARARGS, NULL},
    {"pipeline", core_pipeline, METH_VARARGS, NULL},
    {"launches", core_launches, METH_VARARGS, NULL},
    {"solver", WITH_KEYWORDS(core_solver), NULL},
    {"solve", core_solve, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "stencl._core",
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    return PyModuleDef_Init(&definition);
}
