#include "stencil/engine.h"

#include "stencil/assemble.h"
#include "stencil/generate.h"
#include "stencil/prebuilt.h"

#include <stdlib.h>

static const char *language_of(const device *target)
{
    return target->backend->prelude;
}

static bool has_prebuilt_loop(stage *own)
{
    if (!own->was_looked_up)
        own->has_prebuilt_loop = find_prebuilt(&own->spec) != NULL;
    own->was_looked_up = true;
    return own->has_prebuilt_loop;
}

engine_traits engine_traits_for(const device *target, const group *g)
{
    if (language_of(target))
        return (engine_traits){.vectors_at_once = g->has_loops ? CHAIN_VECTORS : 1};
    return (engine_traits){CHAIN_VECTORS, bytecode_register_rows(g), .interprets = true,
                           .has_one_loop =
                               g->count == 1 && has_prebuilt_loop(g->st->stages[g->first])};
}

static stencl_status add_text(stencl_context *context, hash key, text *source,
                              program_source wanted, cached_program **added)
{
    wanted.text = source->data;
    const stencl_status status = source->failed ? FAIL_MEMORY("a program's source")
                                                : programs_add(context, key, &wanted, added);
    text_free(source);
    return status;
}

stencl_status engine_add_kernels(stencl_context *context, hash key, const char *root,
                                 const char *sizes, program_source wanted, cached_program **added)
{
    text source = {0};
    if (language_of(&context->device))
        generate_kernels(&source, language_of(&context->device), root, sizes);
    return add_text(context, key, &source, wanted, added);
}

static program_source kernels_of(const variant *chosen)
{
    static const char *const general[] = {[ROOT_ROWS] = "rows",
                                          [ROOT_BLOCKS] = "points",
                                          [ROOT_COLUMNS] = "columns",
                                          [ROOT_TILES] = "tiles",
                                          [ROOT_MARCH] = "march"};
    const char *const names[KERNEL_ROLE_COUNT] = {general[chosen->root], "loose_blocks",
                                                  "packed_blocks", "join_partials"};
    program_source wanted = {.float64 = chosen->float64, .int16 = chosen->int16};
    for (int role = 0; role < KERNEL_ROLE_COUNT; role++)
        if (variant_has(chosen, (kernel_role)role))
            wanted.kernels[wanted.kernel_count++] = names[role];
    wanted.is_separable = chosen->root == ROOT_BLOCKS && wanted.kernel_count > 1;
    return wanted;
}

stencl_status engine_find_stages(stencl_context *context, hash key, const group *g,
                                 const variant *chosen, cached_program **found)
{
    *found = programs_find(context, key);
    if (*found)
        return STENCL_OK;
    program_source wanted = kernels_of(chosen);
    if (language_of(&context->device)) {
        text source = {0};
        generate_program(&source, language_of(&context->device), g, chosen);
        return add_text(context, key, &source, wanted, found);
    }
    void *code = assemble_bytecode(g, chosen, &wanted.data_size);
    wanted.data = code;
    const stencl_status status =
        code ? programs_add(context, key, &wanted, found) : FAIL_MEMORY("a program");
    free(code);
    return status;
}
