/* Short lists of numbers, from Python's sequences. */
#include "core.h"

int read_numbers(PyObject *sequence, void *list)
{
    number_list *numbers = list;
    *numbers = (number_list){0};
    if (sequence == Py_None)
        return true;
    numbers->given = numbers->values;
    numbers->count = PySequence_Size(sequence);
    if (numbers->count > MAX_LIST)
        PyErr_Format(PyExc_ValueError, "a list has %zd values, and the limit is %d", numbers->count,
                     MAX_LIST);
    for (Py_ssize_t index = 0; index < numbers->count && !PyErr_Occurred(); index++) {
        PyObject *item = PySequence_GetItem(sequence, index);
        numbers->values[index] = item ? PyFloat_AsDouble(item) : 0;
        Py_XDECREF(item);
    }
    return !PyErr_Occurred();
}

int read_borders(PyObject *sequence, void *borders)
{
    number_list numbers;
    if (!read_numbers(sequence, &numbers))
        return false;
    for (int index = 0; index < MAX_LIST; index++)
        ((stencl_border *)borders)[index] = (stencl_border)numbers.values[index];
    return true;
}

int read_orders(PyObject *sequence, void *orders)
{
    number_list numbers;
    if (!read_numbers(sequence, &numbers))
        return false;
    for (int index = 0; index < MAX_LIST; index++)
        ((int32_t *)orders)[index] = (int32_t)numbers.values[index];
    return true;
}
