#include "sink.h"

#include "cautions.h"
#include "picture.h"
#include "preview.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Buffers up to this size do not depend on the image, and no limit is refused on their account. */
#define FIXED_BUFFERS (UINT64_C(16) << 20)
#define PROGRAM_FOOTPRINT (UINT64_C(4) << 20)

enum { CHUNK_ELEMENTS = 3 << 12 };

typedef enum sink_mode { SINK_STORES, SINK_MEASURES, SINK_SHADES } sink_mode;

struct sink {
    const task *job;
    image_info info;
    image_writer *writer;
    preview *slices; /* or NULL */
    sink_mode mode;
    image_type shade_type;
    value_range range;
    value_sample sample; /* for --range auto */
    int64_t nan_count;   /* in the picture */
    uint64_t held;       /* bytes of buffers, its own and others' */
    double pass;
    double pass_length; /* of the one under way */
    double pass_count;
};

static bool is_picture(const task *job, image_type type)
{
    if (image_format_of(job->output) != IMAGE_PNG)
        return false;
    if (option_given(job->args, OPTION_RANGE) || type == IMAGE_FLOAT32 || type == IMAGE_FLOAT64)
        return true;
    bool png_holds_it = type == IMAGE_UINT8 || type == IMAGE_UINT16 || type == IMAGE_BOOL;
    return !png_holds_it && !option_given(job->args, OPTION_DTYPE);
}

static outcome open_files(sink *output)
{
    const task *job = output->job;
    image_info *info = &output->info;
    if (image_format_of(job->output) == IMAGE_PNG) {
        if (info->components)
            return FAIL("%s: PNG cannot hold components; %swrite a format such as .tif or .nrrd, "
                        "and add --preview FILE.png to see it",
                        job->output,
                        command_takes(job->args->command, OPTION_NORM)
                            ? "choose another --result, such as magnitude, or "
                            : "");
        for (int axis = 0; axis < info->ndim - 2; axis++)
            if (info->shape[axis] > 1)
                return FAIL("%s: PNG holds one picture, not a stack; write a format such as .tif "
                            "or .nrrd, and add --preview FILE.png to see it",
                            job->output);
    }
    image_info stored = *info;
    if (is_picture(job, info->type)) {
        bool deep = option_integer(job->args, OPTION_DTYPE) == STENCL_UINT16;
        stored.type = output->shade_type = deep ? IMAGE_UINT16 : IMAGE_UINT8;
        output->mode = SINK_SHADES;
    }
    output->writer = image_create(job->output, &stored);
    if (!output->writer)
        return FAIL_FOR_FILE();
    const char *preview_path = option_text(job->args, OPTION_PREVIEW);
    return preview_path ? preview_create(job->args, info, &output->slices) : DONE;
}

/* A first pass finds the range, so that a picture needs no more memory than any other output. */
static outcome settle_range(sink *output, const product *result)
{
    const arguments *args = output->job->args;
    if (picture_range_is_auto(args) &&
        sample_start(&output->sample, image_elements(&output->info)) != DONE)
        return FAILED;
    if (!picture_range_is_fixed(args)) {
        output->mode = SINK_MEASURES;
        outcome measured = result->produce(result->state, output);
        if (measured != DONE)
            return measured;
        output->mode = SINK_SHADES;
        output->pass++;
    }
    output->range = picture_choose_range(args, output->job->output, output->range, &output->sample,
                                         result->is_signed);
    return DONE;
}

static outcome commit(sink *output)
{
    const char *losses = image_writer_losses(output->writer);
    if (*losses)
        note("%s: the format has no place for: %s", output->job->output, losses);
    if (output->nan_count > 0)
        note("%s: %" PRId64 " values are NaN, and are black; --preview gives them a colour",
             output->job->output, output->nan_count);
    caution_about_unit(output->job, &output->info);
    image_writer *writer = output->writer;
    output->writer = NULL;
    return image_commit(writer) ? DONE : FAIL_FOR_FILE();
}

outcome sink_deliver(const task *job, const product *result)
{
    sink output = {.job = job, .info = result->info, .pass_length = 1, .pass_count = 1};
    outcome so_far = open_files(&output);
    output.pass_count +=
        result->survey_length + (output.mode == SINK_SHADES && !picture_range_is_fixed(job->args));
    if (so_far == DONE && result->survey) {
        output.pass_length = result->survey_length;
        so_far = result->survey(result->state, &output);
        output.pass = output.pass_length;
        output.pass_length = 1;
    }
    if (so_far == DONE && output.mode == SINK_SHADES)
        so_far = settle_range(&output, result);
    if (so_far == DONE)
        so_far = result->produce(result->state, &output);
    if (so_far == DONE)
        so_far = commit(&output);
    if (so_far == DONE && output.slices)
        so_far = preview_draw(output.slices, job->args, result->is_signed);
    free(output.sample.values);
    preview_free(output.slices);
    image_discard(output.writer);
    return so_far;
}

/* Alpha is not a value to be shown: it keeps its own scale, which for floats is 0 to 1. */
static void rescale_alpha(const sink *output, double *values, size_t count)
{
    image_type type = output->info.stored_type;
    double opaque = type == IMAGE_UINT8 ? UINT8_MAX : type == IMAGE_UINT16 ? UINT16_MAX : 1;
    size_t channels = (size_t)output->info.channels;
    value_range range = output->mode == SINK_SHADES ? output->range : (value_range){0, 0};
    for (size_t i = channels - 1; i < count; i += channels)
        values[i] = range.low + values[i] / opaque * (range.high - range.low);
}

static bool write_picture(sink *output, int64_t first, int64_t count, const char *slab)
{
    double values[CHUNK_ELEMENTS]; /* whole pixels of 1 to 4 channels */
    uint16_t shades[CHUNK_ELEMENTS];
    image_type type = output->info.type;
    for (int64_t done = 0; done < count; done += CHUNK_ELEMENTS) {
        size_t part = count - done < CHUNK_ELEMENTS ? (size_t)(count - done) : CHUNK_ELEMENTS;
        image_convert(values, IMAGE_FLOAT64, slab + (size_t)done * image_type_size(type), type,
                      part);
        if (output->info.alpha)
            rescale_alpha(output, values, part);
        if (output->mode == SINK_MEASURES) {
            picture_measure(&output->range, values, part);
            if (output->sample.values)
                sample_take(&output->sample, values, part);
            continue;
        }
        output->nan_count += picture_count_nan(values, IMAGE_FLOAT64, part);
        picture_shade(output->range, values, part, output->shade_type, shades);
        if (!image_write(output->writer, first + done, (int64_t)part, shades))
            return false;
    }
    return true;
}

outcome sink_write(sink *output, int64_t first, int64_t count, const void *slab)
{
    bool written = output->mode == SINK_STORES ? image_write(output->writer, first, count, slab)
                                               : write_picture(output, first, count, slab);
    if (!written)
        return FAIL_FOR_FILE();
    if (output->slices && output->mode != SINK_MEASURES)
        preview_take(output->slices, first, count, slab);
    sink_show_progress(output, (double)(first + count) / (double)image_elements(&output->info));
    return DONE;
}

void sink_show_progress(const sink *output, double share)
{
    progress_show(output->job->output,
                  (output->pass + share * output->pass_length) / output->pass_count);
}

outcome sink_spare_memory(sink *output, uint64_t held, uint64_t *spare)
{
    const arguments *args = output->job->args;
    uint64_t limit = (uint64_t)option_number(args, OPTION_MAX_MEMORY);
    held += PROGRAM_FOOTPRINT + image_writer_memory(output->writer) +
            preview_memory(output->slices) +
            (output->sample.values ? MAX_SAMPLED_VALUES * sizeof(double) : 0);
    output->held = held;
    if (held <= FIXED_BUFFERS && held > limit / 2)
        held = limit / 2;
    if (held >= limit)
        return FAIL("%s: reading and writing need %.0fM, which is over --max-memory %s",
                    output->job->input, ceil((double)held / 0x1p20),
                    option_text(args, OPTION_MAX_MEMORY));
    *spare = limit - held;
    return DONE;
}

outcome sink_refuse_memory(const sink *output, uint64_t needed)
{
    const uint64_t held = output->held;
    const double least =
        (double)(needed + (held <= FIXED_BUFFERS && held > needed ? needed : held));
    const bool is_small = least < 0x1p20;
    const char *given = option_text(output->job->args, OPTION_MAX_MEMORY);
    return FAIL("%s: --max-memory %s%s is too little; this needs at least %.0f%s",
                output->job->input, given,
                strpbrk(given, "KMGTBkmgt") ? "" : " (bytes, with no K, M or G)",
                ceil(least / (is_small ? 0x1p10 : 0x1p20)), is_small ? "K" : "M");
}
