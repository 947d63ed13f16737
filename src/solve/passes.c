#include "solve/passes.h"

#include "base/error.h"
#include "base/integers.h"
#include "embedded_kernels.h"
#include "runtime/rehearsal.h"
#include "stencil/engine.h"

#include <stdio.h>

enum {
    MOST_GROUPS = 1 << 14, /* of a launch; each leaves partial sums */
    CELLS_A_GROUP = 64,    /* at the least */
    BUNDLE_MEMBERS = 64,   /* few runs are much longer */
};

_Static_assert((int)SLOT_COUNT <= (int)MAX_KERNEL_BUFFERS, "a launch has room for every slot");

#define NAME_OF(kernel) #kernel,
static const char *const kernel_names[SOLVER_KERNEL_COUNT] = {SOLVER_KERNELS(NAME_OF)};

typedef struct family {
    const char *root;
    solver_kernel first, end;
} family;

static const family families[] = {
    {solve_algebra_cl, KERNEL_COMBINE, KERNEL_CYCLE},
    {solve_cycle_cl, KERNEL_CYCLE, KERNEL_SURVEY},
    {solve_domain_cl, KERNEL_SURVEY, KERNEL_SUM_BUNDLES},
    {solve_regions_cl, KERNEL_SUM_BUNDLES, SOLVER_KERNEL_COUNT},
};

static const family *family_of(solver_kernel kernel)
{
    const family *found = families;
    while (kernel >= found->end)
        found++;
    return found;
}

static int64_t most_groups(const workspace *w)
{
    return min64(MOST_GROUPS, divide_up(w->posed.points, CELLS_A_GROUP));
}

void workspace_plan(workspace *w, stencl_context *context, int entries)
{
    w->store = (vector_store){.context = context, .max_memory = w->posed.options.max_memory};
    w->cells = layout_of(&context->device, &w->posed.mesh, 0);
    store_plan(&w->store, &w->table, w->posed.wide_dtype, entries);
    store_plan(&w->store, &w->partials, w->posed.wide_dtype, MAX_SUMS * most_groups(w));
}

conductances *workspace_operator(workspace *w, stencl_dtype arithmetic)
{
    return &w->operators[arithmetic == STENCL_FLOAT64];
}

uint64_t number_bits(double number, stencl_dtype arithmetic)
{
    const float narrow = (float)number;
    uint32_t narrow_bits;
    uint64_t bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
    memcpy(&bits, &number, sizeof bits);
    return arithmetic == STENCL_FLOAT64 ? bits : narrow_bits;
}

static stencl_status find_program(const workspace *w, const pass *p, cached_program **found)
{
    stencl_context *context = w->store.context;
    const family *own = family_of(p->kernel);
    const bool has_operator = own->first != KERNEL_SUM_BUNDLES;
    const unsigned floats = 1U << TYPE_FLOAT32 | 1U << TYPE_FLOAT64;
    const unsigned choices[] = {own->first,
                                p->arithmetic == STENCL_FLOAT64,
                                (unsigned)pack_lanes(&context->device, p->arithmetic),
                                own->first == KERNEL_SURVEY ? ~0U : floats,
                                has_operator && w->posed.is_domain,
                                has_operator && w->cells.has_depth,
                                works_by_rows(&context->device)};
    hash key = {0};
    hash_add(&key, "solver", sizeof "solver");
    hash_add(&key, choices, sizeof choices);
    *found = programs_find(context, key);
    if (*found)
        return STENCL_OK;

    char sizes[256];
    snprintf(sizes, sizeof sizes,
             "#define FLOAT64 %u\n#define LANES %u\n#define USED_TYPES %#xU\n"
             "#define IS_ON_DOMAIN(t) %u\n#define HAS_DEPTH(cells) %u\n%s",
             choices[1], choices[2], choices[3], choices[4], choices[5],
             choices[6] ? "#define ONE_ITEM_GROUPS\n" : "");
    program_source wanted = {.float64 = p->arithmetic == STENCL_FLOAT64};
    for (unsigned kernel = own->first; kernel < own->end; kernel++)
        wanted.kernels[wanted.kernel_count++] = kernel_names[kernel];
    return engine_add_kernels(context, key, own->root, sizes, wanted, found);
}

typedef struct programme {
    workspace *w;
    const pass *passes;
    int count;
} programme;

static stencl_status find_programs(void *data)
{
    const programme *all = data;
    cached_program *found;
    for (int index = 0; index < all->count; index++)
        TRY(find_program(all->w, &all->passes[index], &found));
    return STENCL_OK;
}

void passes_rehearse(workspace *w, const pass *passes, int count)
{
    if (context_enter(w->store.context) != STENCL_OK)
        return;
    rehearse(w->store.context, find_programs, &(programme){w, passes, count});
    context_leave(w->store.context);
}

static int index_in_program(solver_kernel kernel)
{
    return (int)(kernel - family_of(kernel)->first);
}

static int members_of(const device *target, const cached_program *built, solver_kernel kernel)
{
    const family *own = family_of(kernel);
    size_t members = works_by_rows(target)          ? 1
                     : kernel >= KERNEL_SUM_BUNDLES ? BUNDLE_MEMBERS
                                                    : MAX_GROUP_SIZE;
    for (int index = 0; index < (int)(own->end - own->first); index++)
        members = programs_group_size(target, built, index, members);
    return (int)members;
}

stencl_status pass_members(workspace *w, const pass *p, int *members)
{
    stencl_context *context = w->store.context;
    cached_program *built;
    TRY(context_enter(context));
    const stencl_status status = find_program(w, p, &built);
    if (status == STENCL_OK)
        *members = members_of(&context->device, built, p->kernel);
    context_leave(context);
    return status;
}

static const vector *vector_in(workspace *w, const pass *p, int slot)
{
    const conductances *own = workspace_operator(w, p->arithmetic);
    if (p->slots[slot] || slot >= SLOT_OWN)
        return p->slots[slot];
    if (slot < SLOT_FACES)
        return slot == SLOT_TABLE ? &w->table : &w->partials;
    return slot == SLOT_LEAK ? &own->leak : &own->faces[slot - SLOT_FACES];
}

/* Some drivers refuse a null buffer, so the table stands in for those that are not used. */
static void bind(workspace *w, const pass *p, solver_arguments *arguments, launch *work)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const vector *v = vector_in(w, p, slot);
        const bool is_there = v && v->buffer.block.size > 0;
        work->buffers[slot] = is_there ? &v->buffer.block : &w->table.buffer.block;
        arguments->types[slot] = is_there ? (u8)v->dtype : NO_TYPE;
        arguments->starts[slot] = is_there ? (u8)v->start : 0;
    }
}

static int sum_count(const pass *p)
{
    int count = MAX_SUMS;
    while (count > 0 && p->sums[count - 1] == NO_ENTRY)
        count--;
    return count;
}

static solver_arguments arguments_of(const workspace *w, const pass *p)
{
    const int flags = p->flags | (w->posed.is_domain ? ON_DOMAIN : 0) |
                      (sum_count(p) > 0 ? TAKES_SUMS : 0) | (w->goes_backwards ? BACKWARDS : 0);
    solver_arguments arguments = {.batch_start = p->batch_start,
                                  .cells = p->cells ? *p->cells : w->cells,
                                  .batched_slots = (u16)p->batched_slots,
                                  .flags = (u16)flags,
                                  .first = (u32)p->first,
                                  .end = (u32)p->end};
    for (int index = 0; index < MAX_NUMBERS; index++)
        arguments.numbers[index] = number_bits(p->numbers[index], p->arithmetic);
    for (int slot = 0; slot < STENCIL_AXES; slot++)
        arguments.weights[slot] =
            number_bits(lattice_slot(&w->posed.unit_mesh, slot).weight, p->arithmetic);
    for (int index = 0; index < MAX_SUMS; index++)
        arguments.entries[index] = (u16)p->entries[index];
    return arguments;
}

static stencl_status launch_pass(workspace *w, const pass *p, int64_t *groups)
{
    stencl_context *context = w->store.context;
    const device *target = &context->device;
    cached_program *built;
    TRY(find_program(w, p, &built));
    const int members = members_of(target, built, p->kernel);
    solver_arguments arguments = arguments_of(w, p);
    const int width = p->kernel >= KERNEL_COARSEN ? 1 : pack_lanes(target, p->arithmetic);
    arguments.tiles = tiling_of(target, &arguments.cells, width, members);
    *groups = min64(p->groups ? p->groups : arguments.tiles.count,
                    sum_count(p) > 0 ? most_groups(w) : MOST_GROUPS);
    if ((size_t)*groups > target->max_group_count[0] && p->kernel != KERNEL_JOIN)
        *groups = (int64_t)target->max_group_count[0];
    launch work = {.kernel = index_in_program(p->kernel),
                   .buffer_count = SLOT_COUNT,
                   .arguments = &arguments,
                   .argument_size = sizeof arguments,
                   .group_shape = {(size_t)members, 1, 1},
                   .group_count = {(size_t)*groups, 1, 1}};
    bind(w, p, &arguments, &work);
    return programs_launch(context, built, &work);
}

static stencl_status run_entered(workspace *w, const pass *p)
{
    int64_t groups;
    TRY(launch_pass(w, p, &groups));
    w->goes_backwards = !w->goes_backwards;
    if (sum_count(p) == 0)
        return STENCL_OK;
    vector partials = w->partials;
    partials.dtype = p->arithmetic;
    pass join = {.kernel = KERNEL_JOIN,
                 .arithmetic = w->posed.wide_dtype,
                 .slots[SLOT_PARTIALS] = &partials,
                 .flags = p->flags & TAKES_MAXIMA,
                 .end = groups,
                 .groups = sum_count(p)};
    memcpy(join.entries, p->sums, sizeof join.entries);
    return launch_pass(w, &join, &groups);
}

stencl_status pass_run(workspace *w, const pass *p)
{
    TRY(context_enter(w->store.context));
    const stencl_status status = run_entered(w, p);
    context_leave(w->store.context);
    return status;
}
