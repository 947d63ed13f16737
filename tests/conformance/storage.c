#include "storage.h"

#include <stdlib.h>

/* As floats these are NaN and a huge number, so neither can pass for a result. */
enum { INPUT_POISON = 0xff, OUTPUT_POISON = 0x7b };

/* Inputs have no guard band, so that a memory checker sees any read past their ends. */
enum { GUARD_BYTES = 256, ALIGNMENT = 128, MOST_NEIGHBOURS = 5 };

/* The most elements that a GPU moves at once, if rows start at multiples of it. */
enum { PACKET = 8 };

const char *const arrangement_names[ARRANGEMENT_COUNT] = {
    "dense",      "pitched",    "stepped", "flipped",   "reversed",
    "transposed", "misaligned", "region",  "broadcast",
};

/* Sets one axis's stride, given the `span` in bytes of the faster axes. Returns the new span. */
static int64_t place_axis(stencl_array *view, int axis, int64_t span, const placement *where,
                          uint64_t *random)
{
    const arrangement kind = where->arrangement;
    const bool along_rows = axis == where->row_axis;
    if (kind == BROADCAST && axis == where->broadcast_axis && view->ndim > 1)
        return span;
    if (kind == REGION && axis != where->component_axis && axis != where->alpha_axis) {
        const int64_t unit = along_rows && view->shape[axis] % PACKET == 0 ? PACKET : 1;
        const int64_t most =
            unit == 1 && (view->shape[axis] > 3 || along_rows) ? MOST_NEIGHBOURS : 1;
        view->before[axis] = unit * random_below(random, most + 1);
        view->after[axis] = unit * random_below(random, most + 1);
    }
    int64_t length = view->before[axis] + view->shape[axis] + view->after[axis];
    length += axis == where->alpha_axis;
    if (kind == PITCHED && along_rows)
        length += PACKET - length % PACKET;
    if (kind == STEPPED && along_rows)
        span *= 2;
    const bool backwards = kind == REVERSED || (kind == FLIPPED && axis < where->row_axis);
    view->strides[axis] = backwards ? -span : span;
    view->offset += span * (backwards ? view->shape[axis] - 1 : view->before[axis]);
    return span * length;
}

storage storage_create(stencl_array array, const placement *where, uint64_t *random)
{
    storage s = {.view = array, .dense = where->arrangement == DENSE && where->alpha_axis < 0};
    const int64_t element = (int64_t)stencl_dtype_size(array.dtype);
    int64_t span = element;
    for (int i = 0; i < array.ndim; i++) {
        const int axis = where->arrangement == TRANSPOSED ? i : array.ndim - 1 - i;
        span = place_axis(&s.view, axis, span, where, random);
    }
    const int64_t guard = where->output ? GUARD_BYTES : 0;
    const int64_t shift = where->odd_address ? 1 : element;
    const int64_t start = guard + (where->arrangement == MISALIGNED ? shift : 0);
    s.view.offset += start;
    s.size = start + span + guard;
    assert_int_equal(posix_memalign(&s.view.data, ALIGNMENT, s.size), 0);
    memset(s.view.data, where->output ? OUTPUT_POISON : INPUT_POISON, s.size);
    return s;
}

storage storage_dense_output(stencl_array array)
{
    return storage_create(array, &(placement){DENSE, .output = true, .alpha_axis = -1}, NULL);
}

stencl_array storage_lend(storage *s, stencl_context *device)
{
    stencl_array view = s->view;
    if (s->dense)
        memset(view.strides, 0, sizeof view.strides);
    if (device && view.offset % stencl_dtype_size(view.dtype) == 0) {
        assert_ok(stencl_buffer_create(device, s->size, &s->buffer));
        assert_ok(stencl_buffer_write(s->buffer, 0, view.data, s->size));
        view.data = NULL;
        view.buffer = s->buffer;
    }
    return view;
}

void storage_reclaim(storage *s)
{
    if (s->buffer)
        assert_ok(stencl_buffer_read(s->buffer, 0, s->view.data, s->size));
    stencl_buffer_release(s->buffer);
    s->buffer = NULL;
}

bool storage_is_untouched(const storage *s)
{
    const unsigned char *bytes = s->view.data;
    return bytes[0] == OUTPUT_POISON && memcmp(bytes, bytes + 1, s->size - 1) == 0;
}

bool storage_guards_hold(storage *s)
{
    position p = {0};
    do
        memset(element_address(&s->view, &p), OUTPUT_POISON, stencl_dtype_size(s->view.dtype));
    while (position_next(&p, s->view.ndim, s->view.shape));
    return storage_is_untouched(s);
}

void storage_release(storage *s)
{
    stencl_buffer_release(s->buffer);
    free(s->view.data);
}
