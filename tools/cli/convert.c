/* `stencl convert`. */
#include "grid.h"
#include "input.h"
#include "os.h"
#include "sink.h"

#include <stdlib.h>

/* Large enough to make few system calls, small enough to stay in cache. */
#define SLAB_BYTES (UINT64_C(512) << 10)

static outcome copy_slabs(void *state, sink *output)
{
    input_file *input = state;
    uint64_t spare = 0;
    outcome result = sink_spare_memory(output, input_memory(input), &spare);
    if (result != DONE)
        return result;

    int64_t grain = input->info.channels; /* slabs are of whole pixels */
    size_t components = input->info.components ? (size_t)input->info.components : 1;
    size_t size = components * image_type_size(input->info.type);
    int64_t step = (int64_t)((spare < SLAB_BYTES ? spare : SLAB_BYTES) / size);
    step = step < grain ? grain : step - step % grain;
    /* From a raw file, AMD's processors take several times as long to copy to malloc()'s offset. */
    void *slab = system_allocate_large((size_t)step * size);
    if (!slab)
        return FAIL_FOR_MEMORY();

    int64_t total = image_elements(&input->info);
    for (int64_t first = 0; first < total && result == DONE; first += step) {
        int64_t count = total - first < step ? total - first : step;
        result = input_read(input, first, count, slab);
        if (result == DONE)
            result = sink_write(output, first, count, slab);
    }
    free(slab);
    return result;
}

/* No file says that it is a gradient, and the two kinds of file store one differently. */
static void point_out_components(const task *job, const image_info *info)
{
    image_format format = image_format_of(job->output);
    bool from_array = image_is_bare_array(info->format);
    if (option_given(job->args, OPTION_AXIS_NAMES) || option_given(job->args, OPTION_STACK))
        return;
    if (info->components || info->displacement || info->rgb || info->alpha || format == IMAGE_PNG ||
        from_array == image_is_bare_array(format))
        return;
    int axes = from_array ? info->ndim - 1 : info->ndim - info->time_axes;
    if ((axes == 2 || axes == 3) && (from_array ? info->shape[0] : info->channels) == axes)
        note("%s: copied as it lies; if it is a gradient, add --components %d", job->input, axes);
}

outcome run_convert(const task *job)
{
    input_file input;
    outcome result = input_open(job, &input);
    if (result == DONE)
        result = grid_apply_spacing(job, &input.info);
    if (result == DONE)
        result = sink_deliver(
            job, &(product){.info = input.info, .produce = copy_slabs, .state = &input});
    if (result == DONE)
        point_out_components(job, &input.info);
    input_close(&input);
    return result;
}
