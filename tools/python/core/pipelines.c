/* Joining operators, and asking how they are cut into launches. */
#include "core.h"

enum { LAUNCHES_TEXT_SIZE = 1 << 16 };

static bool read_stages(PyObject *list, stencl_stage *stages)
{
    for (Py_ssize_t index = 0; index < PyList_Size(list); index++) {
        stencl_stage *own = &stages[index];
        stencl_operator *op;
        int dtype;
        if (!PyArg_ParseTuple(PyList_GetItem(list, index), "O&sssi", read_operator, &op,
                              &own->inputs, &own->outputs, &own->scalars, &dtype))
            return false;
        own->struct_size = sizeof *own;
        own->op = op;
        own->dtype = dtype;
    }
    return true;
}

PyObject *core_pipeline(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    stencl_context *context;
    stencl_pipeline pipeline = {.struct_size = sizeof pipeline};
    PyObject *list;
    if (!PyArg_ParseTuple(arguments, "O&sssO!", read_context, &context, &pipeline.inputs,
                          &pipeline.outputs, &pipeline.scalars, &PyList_Type, &list))
        return NULL;
    pipeline.stage_count = (size_t)PyList_Size(list);
    stencl_stage *stages = PyMem_Calloc(pipeline.stage_count, sizeof *stages);
    if (!stages)
        return PyErr_NoMemory();
    pipeline.stages = stages;
    PyObject *made = NULL;
    if (read_stages(list, stages)) {
        stencl_operator *op;
        stencl_status status;
        WITHOUT_GIL(status = stencl_pipeline_create(context, &pipeline, &op));
        made = succeeded(status) ? operator_capsule(op) : NULL;
    }
    PyMem_Free(stages);
    return made;
}

static PyObject *describe_launches(stencl_operator *op, const views *held, Py_ssize_t input_count)
{
    char *text = PyMem_Malloc(LAUNCHES_TEXT_SIZE);
    if (!text)
        return PyErr_NoMemory();
    int count;
    stencl_status status;
    WITHOUT_GIL(status = stencl_operator_launches(op, held->arrays, held->arrays + input_count,
                                                  &count, text, LAUNCHES_TEXT_SIZE));
    PyObject *lines = succeeded(status) ? PyUnicode_FromString(text) : NULL;
    PyMem_Free(text);
    return lines;
}

PyObject *core_launches(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    stencl_context *context;
    stencl_operator *op;
    PyObject *inputs;
    PyObject *outputs;
    if (!PyArg_ParseTuple(arguments, "O&O&O!O!", read_context, &context, read_operator, &op,
                          &PyList_Type, &inputs, &PyList_Type, &outputs))
        return NULL;
    views held = {0};
    const bool ready = views_add_all(&held, context, inputs, false) &&
                       views_add_all(&held, context, outputs, true);
    PyObject *lines = ready ? describe_launches(op, &held, PyList_Size(inputs)) : NULL;
    views_release(&held);
    return lines;
}
