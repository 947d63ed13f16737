#include "stencil/variant.h"

#include "base/text.h"
#include "stencil/assemble.h"
#include "stencil/generate.h"

#include <stdlib.h>

int variant_fitted_type(const variant *chosen, int output)
{
    const array_form *array = &chosen->form.arrays[chosen->form.input_count + output];
    return array->always_fits ? TYPE_FLOAT64 : array->type;
}

bool variant_has(const variant *chosen, kernel_role role)
{
    switch (role) {
    case KERNEL_LOOSE: return chosen->loose.on[AXIS_X] > 0;
    case KERNEL_PACKED: return chosen->packed.on[AXIS_X] > 0;
    case KERNEL_ADD_PARTIALS: return chosen->form.has_sums;
    default: return true;
    }
}

int variant_kernel(const variant *chosen, kernel_role role)
{
    int index = 0;
    for (int earlier = 0; earlier < (int)role; earlier++)
        index += variant_has(chosen, (kernel_role)earlier);
    return index;
}

static stencl_status build(stencl_context *context, const spec *pass, const variant *chosen,
                           hash key, cached_program **built)
{
    const char *const names[KERNEL_ROLE_COUNT] = {chosen->lanes ? "rows" : "points", "loose_blocks",
                                                  "packed_blocks", "add_partials"};
    program_source source = {.float64 = chosen->float64};
    for (int role = 0; role < KERNEL_ROLE_COUNT; role++)
        if (variant_has(chosen, (kernel_role)role))
            source.kernels[source.kernel_count++] = names[role];

    const char *prelude = context->device.backend->prelude;
    text generated = {0};
    void *code = NULL;
    if (prelude)
        generate_program(&generated, prelude, pass, chosen);
    else
        code = assemble_bytecode(pass, chosen, &source.data_size);
    source.text = generated.data;
    source.data = code;
    const stencl_status status = generated.failed || (!prelude && !code)
                                     ? FAIL_MEMORY("a program's source")
                                     : programs_add(context, key, &source, built);
    text_free(&generated);
    free(code);
    return status;
}

stencl_status variant_program(stencl_context *context, const spec *pass, const variant *chosen,
                              cached_program **found)
{
    const size_t unused_arrays = (size_t)(MAX_ARRAYS - pass->input_count - pass->output_count);
    hash key = pass->identity;
    hash_add(&key, chosen, sizeof *chosen - unused_arrays * sizeof(array_form));
    *found = programs_find(context, key);
    return *found ? STENCL_OK : build(context, pass, chosen, key, found);
}
