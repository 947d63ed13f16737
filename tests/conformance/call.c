#include "call.h"

void call_prepare(call *c)
{
    *c = (call){.filter = {FILTER_LAPLACIAN, .ndim = 2}};
    c->in = stencl_host_array(c->values, STENCL_FLOAT32, STENCL_SHAPE(CALL_HEIGHT, CALL_WIDTH));
    uint64_t random = 1;
    array_randomize(&c->in, 60, &random);
    c->written =
        storage_dense_output(stencl_host_array(NULL, STENCL_UINT8, STENCL_SHAPE(4L * CALL_BYTES)));
    for (int64_t k = 0; k < 2; k++) {
        c->out[k] = c->in;
        c->out[k].data = element_address(&c->written.view, &(position){{2 * k * CALL_BYTES}});
    }
}

void call_finish_refused(call *c)
{
    assert_true(storage_is_untouched(&c->written));
    storage_release(&c->written);
}
