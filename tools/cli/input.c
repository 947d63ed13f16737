#include "input.h"

#include "cautions.h"
#include "picture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { CHUNK_ELEMENTS = 1 << 14 };

/* A .npy or raw file cannot say that its last axis is colour. Where there is cause to think so,
 * this turns an axis of 3 or 4 into channels. */
static void take_last_axis_as_colour(image_info *info)
{
    int64_t last = info->shape[info->ndim - 1];
    if (image_is_bare_array(info->format) && info->ndim > 2 && info->channels == 1 &&
        (last == 3 || last == 4)) {
        info->ndim--;
        info->channels = last;
        info->rgb = true;
        info->alpha = last == 4;
    }
}

static outcome plan_luma(const task *job, input_file *input)
{
    image_info *info = &input->info;
    /* Only TIFF marks RGBA of every type. */
    info->alpha |= info->channels == 4 && !info->rgb && info->format != IMAGE_TIFF;
    int64_t colours = info->channels - info->alpha;
    if (colours == 1)
        return DONE;
    if (colours != 3)
        return FAIL("%s: --gray needs red, green and blue, and this has %" PRId64 " channels",
                    job->input, info->channels);
    input->luma = true;
    info->channels -= 2;
    info->rgb = false;
    return DONE;
}

static image_type wanted_type(const task *job, const input_file *input)
{
    const arguments *args = job->args;
    if (args->command == COMMAND_CONVERT)
        return picture_result_type(job, input->info.type);
    if (args->command == COMMAND_POISSON)
        return option_integer(args, OPTION_DTYPE) == STENCL_FLOAT32 ? IMAGE_FLOAT32 : IMAGE_FLOAT64;
    stencl_dtype type = image_filter_type(&input->info);
    if (!input->luma && !input->has_holes)
        return (image_type)type;
    /* Luma is not rounded before it is filtered, and only floats have NaN. */
    return type == STENCL_FLOAT32 || stencl_dtype_size(type) < 4 ? IMAGE_FLOAT32 : IMAGE_FLOAT64;
}

static size_t chunk_bytes(const input_file *input)
{
    return (size_t)(input->chunk_pixels * input->stored_channels) * sizeof(double);
}

image_reader *input_open_reader(const arguments *args, const char *path, const char *output)
{
    const image_request request = {.raw = option_given(args, OPTION_RAW) ? &args->raw : NULL,
                                   .axis_names = option_text(args, OPTION_AXIS_NAMES),
                                   .series_chosen = option_given(args, OPTION_SERIES),
                                   .series = option_integer(args, OPTION_SERIES),
                                   .scratch_beside = output};
    image_reader *reader =
        option_given(args, OPTION_STACK)
            ? image_open_stack(args->paths, args->path_count - (output != NULL), &request)
            : image_open(path, &request);
    if (!reader)
        note("%s", image_error());
    caution_from_reader(reader);
    return reader;
}

/* What a file says of its values need not hold for what is computed from them. */
static void describe_computed_values(const task *job, input_file *input)
{
    image_info *info = &input->info;
    const command_id command = job->args->command;
    const bool kept = !input->luma && (command == COMMAND_CONVERT || asks_for_blur(job->args));
    if (info->displacement && !(kept && image_format_of(job->output) == IMAGE_NIFTI))
        note("%s: its displacements are turned from NIfTI's RAS to ITK's LPS, so x and y change "
             "sign",
             job->input);
    if (!kept) {
        info->displacement = false;
        info->frame = (image_frame){0};
    }
    if (command == COMMAND_CONVERT)
        return;
    const bool is_given = option_given(job->args, OPTION_NODATA);
    input->nodata = is_given ? option_number(job->args, OPTION_NODATA) : info->nodata;
    if (image_filter_type(info) == STENCL_FLOAT32)
        input->nodata = (float)input->nodata;
    if (command == COMMAND_POISSON && info->has_nodata && !isnan(info->nodata))
        note("%s: its no-data value %g is taken like any other value", job->input, info->nodata);
    input->has_holes = command != COMMAND_POISSON && (is_given || info->has_nodata);
    info->nodata = NAN;
}

outcome input_open(const task *job, input_file *input)
{
    const arguments *args = job->args;
    *input = (input_file){.reader = input_open_reader(args, job->input, job->output)};
    if (!input->reader)
        return FAILED;
    if (option_given(args, OPTION_STACK) && image_could_be_slice(input->reader, job->output))
        return MISUSE("%s looks like one more slice, and the result would replace it; name the "
                      "output last, or remove that file",
                      job->output);
    const char *preview = option_text(args, OPTION_PREVIEW);
    if (option_given(args, OPTION_STACK) && preview && image_could_be_slice(input->reader, preview))
        return MISUSE("--preview %s would replace a slice", preview);
    if (args->command == COMMAND_DIVERGENCE &&
        !image_read_components(input->reader, args->options[OPTION_AXES].count))
        return FAIL("%s; --axes says which axes a gradient is of, and convert keeps one only with "
                    "--components",
                    image_error());
    if (option_given(args, OPTION_COMPONENTS) &&
        !image_read_components(input->reader, option_integer(args, OPTION_COMPONENTS)))
        return FAIL_FOR_FILE();

    image_info *info = &input->info;
    *info = *image_describe(input->reader);
    bool stack_to_png =
        image_format_of(job->output) == IMAGE_PNG && info->ndim == 3 && info->shape[0] > 1;
    if ((stack_to_png || option_given(args, OPTION_GRAY)) &&
        !option_given(args, OPTION_AXIS_NAMES) && !option_given(args, OPTION_STACK))
        take_last_axis_as_colour(info);
    input->stored_channels = info->channels;
    if (option_given(args, OPTION_GRAY) && plan_luma(job, input) != DONE)
        return FAILED;
    if (info->alpha && info->channels > 1 && args->command != COMMAND_CONVERT) {
        info->alpha = false;
        info->channels--;
    }
    describe_computed_values(job, input);
    info->type = wanted_type(job, input);
    image_read_as(input->reader, input->luma ? IMAGE_FLOAT64 : info->type);

    if (info->channels != input->stored_channels) {
        input->chunk_pixels = 1 + CHUNK_ELEMENTS / input->stored_channels;
        input->chunk = malloc(chunk_bytes(input));
        if (!input->chunk)
            return FAIL_FOR_MEMORY();
    }
    return DONE;
}

void input_close(input_file *input)
{
    caution_from_reader(input->reader);
    image_close(input->reader);
    free(input->chunk);
}

uint64_t input_memory(const input_file *input)
{
    return image_reader_memory(input->reader) + chunk_bytes(input);
}

/* ITU-R BT.601, as in OpenCV and Pillow. In whole thousandths, grey keeps its exact value. */
static void take_luma(const input_file *input, int64_t pixels, void *slab)
{
    const double *from = input->chunk;
    double *to = input->chunk;
    for (int64_t pixel = 0; pixel < pixels; pixel++, from += input->stored_channels) {
        *to++ = (299 * from[0] + 587 * from[1] + 114 * from[2]) / 1000;
        if (input->info.alpha)
            *to++ = from[3];
    }
    image_convert(slab, input->info.type, input->chunk, IMAGE_FLOAT64,
                  (size_t)(pixels * input->info.channels));
}

static void drop_alpha(const input_file *input, int64_t pixels, char *slab)
{
    size_t size = image_type_size(input->info.type);
    size_t kept = (size_t)input->info.channels * size;
    const char *from = input->chunk;
    for (int64_t pixel = 0; pixel < pixels; pixel++, from += kept + size, slab += kept)
        memcpy(slab, from, kept);
}

/* As image_read(). */
static bool read_with_holes(const input_file *input, int64_t first, int64_t count, void *slab)
{
    if (!image_read(input->reader, first, count, slab))
        return false;
    const image_info *read = image_describe(input->reader);
    const int64_t total = input->has_holes ? count * (read->components ? read->components : 1) : 0;
    float *narrow = slab;
    double *wide = slab;
    const double mark = input->nodata;
    for (int64_t i = 0; read->type == IMAGE_FLOAT32 && i < total; i++)
        narrow[i] = narrow[i] == mark ? NAN : narrow[i];
    for (int64_t i = 0; read->type == IMAGE_FLOAT64 && i < total; i++)
        wide[i] = wide[i] == mark ? NAN : wide[i];
    return true;
}

outcome input_read(input_file *input, int64_t first, int64_t count, void *slab)
{
    if (!input->chunk)
        return read_with_holes(input, first, count, slab) ? DONE : FAIL_FOR_FILE();

    int64_t channels = input->info.channels;
    int64_t end = (first + count) / channels;
    char *to = slab;
    for (int64_t pixel = first / channels; pixel < end; pixel += input->chunk_pixels) {
        int64_t pixels = end - pixel < input->chunk_pixels ? end - pixel : input->chunk_pixels;
        if (!read_with_holes(input, pixel * input->stored_channels, pixels * input->stored_channels,
                             input->chunk))
            return FAIL_FOR_FILE();
        if (input->luma)
            take_luma(input, pixels, to);
        else
            drop_alpha(input, pixels, to);
        to += (size_t)(pixels * channels) * image_type_size(input->info.type);
    }
    return DONE;
}
