/* `stencl info`. */
#include "input.h"
#include "json.h"

#include <inttypes.h>
#include <stdio.h>

/* How many of the fastest axes have a direction in the world. */
static int placed_axes(const image_info *info)
{
    int spatial = info->ndim - info->time_axes;
    return spatial < info->placement.dimensions ? spatial : info->placement.dimensions;
}

static void print_as_json(const image_info *info)
{
    json_open(NULL, '{');
    json_text("format", image_format_name(info->format));
    json_open("shape", '[');
    for (int axis = 0; axis < info->ndim; axis++)
        json_number(NULL, (double)info->shape[axis]);
    if (info->channels > 1)
        json_number(NULL, (double)info->channels);
    json_close(']');
    json_text("dtype", image_type_name(info->stored_type));
    json_number("channels", (double)info->channels);
    json_boolean("rgb", info->rgb);
    json_boolean("alpha", info->alpha);
    json_number("time_axes", info->time_axes);
    json_numbers("spacing", info->spacing, info->ndim);
    json_text("unit", info->unit);
    json_text("time_unit", info->time_unit);
    json_number("series", info->series);
    if (info->has_nodata)
        json_number("nodata", info->nodata);

    const image_placement *placement = &info->placement;
    if (placement->dimensions) {
        json_numbers("origin", placement->origin, placement->dimensions);
        json_open("directions", '[');
        for (int axis = placed_axes(info) - 1; axis >= 0; axis--)
            json_numbers(NULL, placement->direction[axis], placement->dimensions);
        json_close(']');
    }
    json_close('}');
}

static void print_row(const char *label, const double *numbers, int count, const char *unit)
{
    printf("%-12s", label);
    for (int i = 0; i < count; i++)
        printf("%s%.7g", i ? ", " : "", numbers[i] + 0.0); /* the sum turns -0 into 0 */
    printf("%s%s\n", *unit ? " " : "", unit);
}

static void print_as_text(const image_info *info)
{
    printf("format      %s\nshape       ", image_format_name(info->format));
    for (int axis = 0; axis < info->ndim; axis++)
        printf("%s%" PRId64 "%s", axis ? " x " : "", info->shape[axis],
               axis < info->time_axes ? " (time)" : "");
    printf("\ndtype       %s\nchannels    %" PRId64 "%s%s\n", image_type_name(info->stored_type),
           info->channels, info->rgb ? ", RGB" : "", info->alpha ? ", with alpha" : "");
    if (info->time_axes)
        print_row("time step", info->spacing, info->time_axes, info->time_unit);
    print_row("spacing", info->spacing + info->time_axes, info->ndim - info->time_axes, info->unit);
    if (info->series > 1)
        printf("series      %d\n", info->series);
    if (info->has_nodata)
        printf("nodata      %.9g\n", info->nodata);

    const image_placement *placement = &info->placement;
    if (placement->dimensions)
        print_row("origin", placement->origin, placement->dimensions, info->unit);
    for (int axis = placed_axes(info) - 1; axis >= 0; axis--) {
        char label[] = "x direction";
        label[0] = (char)('x' + axis);
        print_row(label, placement->direction[axis], placement->dimensions, "");
    }
}

outcome run_info(const arguments *args)
{
    image_reader *reader = input_open_reader(args, args->paths[0], NULL);
    if (!reader)
        return FAILED;
    (option_given(args, OPTION_JSON) ? print_as_json : print_as_text)(image_describe(reader));
    image_close(reader);
    return DONE;
}
