/* What is written reads back, whatever the slabs of either. */
#include "files.h"

#include <math.h>

static const char *const volumes[] = {"a.nrrd",   "b.nhdr", "c.mha", "d.mhd",     "e.nii",
                                      "f.nii.gz", "g.tif",  "h.btf", "i.ome.tif", "Ü b.NRRD"};

/* Reads slabs of `step` elements, the last one first, as a wrap border does. */
static void assert_pattern(image_reader *reader, int64_t step)
{
    const image_info *info = image_describe(reader);
    const int64_t elements = image_elements(info);
    const int64_t components = info->components ? info->components : 1;
    const int64_t slabs = (elements + step - 1) / step;
    double *values = calloc((size_t)(step * components), sizeof *values);
    void *slab = calloc((size_t)(step * components), image_type_size(info->type));
    for (int64_t turn = 0; turn <= slabs + 1; turn++) {
        const int64_t first = (turn + slabs - 1) % slabs * step;
        const int64_t count = step < elements - first ? step : elements - first;
        assert_done(image_read(reader, first, count, slab));
        image_convert(values, IMAGE_FLOAT64, slab, info->type, (size_t)(count * components));
        for (int64_t i = 0; i < count * components; i++)
            if (values[i] != pattern_value(i / count * elements + first + i % count))
                fail_msg("element %lld of the slab at %lld is wrong", (long long)i,
                         (long long)first);
    }
    free(values);
    free(slab);
}

static void assert_round_trip(const char *path, const image_info *info, int64_t step)
{
    if (!is_built(path))
        return;
    write_pattern(path, info, step);
    image_reader *reader = open_file(path);
    if (info->components)
        assert_done(image_read_components(reader, 0));
    const image_info *found = image_describe(reader);
    assert_int_equal(found->type, info->type);
    assert_int_equal(found->components, info->components);
    assert_int_equal(found->channels, info->channels);
    assert_int_equal(found->time_axes, info->time_axes);
    assert_int_equal(found->ndim, info->ndim);
    assert_memory_equal(found->shape, info->shape, (size_t)info->ndim * sizeof(int64_t));
    assert_pattern(reader, step + 6);
    image_read_as(reader, IMAGE_FLOAT64);
    assert_pattern(reader, image_elements(info));
    image_close(reader);
}

static void assert_volume_round_trips(const image_info *info, int64_t step)
{
    for (size_t i = 0; i < COUNT(volumes); i++)
        assert_round_trip(volumes[i], info, step);
}

static void every_type(void **state)
{
    (void)state;
    image_info info = make_info("3x4x5:uint8", 1);
    for (info.type = IMAGE_UINT8; info.type <= IMAGE_FLOAT16; info.type++) {
        assert_round_trip("a.npy", &info, 7);
        for (size_t i = 0; i < COUNT(volumes) && info.type != IMAGE_FLOAT16; i++)
            if (info.type <= IMAGE_FLOAT64 || !strstr(volumes[i], "ome"))
                assert_round_trip(volumes[i], &info, 7);
    }
}

static void float16_and_bool_are_widened_where_they_must_be(void **state)
{
    (void)state;
    image_info info = make_info("300x301:float16", 1);
    info.components = 2;
    write_pattern("a.mha", &info, 50000);
    image_reader *reader = open_file("a.mha");
    assert_int_equal(image_describe(reader)->stored_type, IMAGE_FLOAT32);
    assert_done(image_read_components(reader, 2));
    assert_pattern(reader, 50001);
    image_close(reader);

    info = make_info("3x3:bool", 1);
    write_pattern("a.nrrd", &info, 9);
    write_pattern("a.npy", &info, 9);
    assert_int_equal(describe_file("a.nrrd").stored_type, IMAGE_UINT8);
    assert_int_equal(describe_file("a.npy").stored_type, IMAGE_BOOL);
}

static void channels_components_and_time(void **state)
{
    (void)state;
    for (int variant = 0; variant < 8; variant++) {
        image_info info =
            make_info(variant & 1 ? "2x3x4x5:int16" : "3x4x5:int16", variant & 2 ? 5 : 1);
        info.time_axes = variant & 1;
        info.components = variant & 4 ? 3 : 0;
        assert_volume_round_trips(&info, 1);
        assert_volume_round_trips(&info, 23);
    }
}

static void the_gradient_of_one_slice_keeps_its_three_components(void **state)
{
    (void)state;
    image_info info = make_info("1x4x5:float32", 1);
    info.components = 3;
    assert_round_trip("a.nii", &info, 7);
}

static void slabs_larger_than_the_buffers(void **state)
{
    (void)state;
    image_info info = make_info("2x190x200:float64", 2);
    info.components = 3;
    static const char *const paths[] = {"a.mha", "a.nii", "a.nii.gz", "a.tif"};
    for (size_t i = 0; i < COUNT(paths); i++)
        assert_round_trip(paths[i], &info, 100003);
}

static void components_are_the_first_axis_of_npy(void **state)
{
    (void)state;
    image_info info = make_info("4x5:float32", 1);
    info.components = 2;
    assert_round_trip("a.npy", &info, 3);
    assert_int_equal(describe_file("a.npy").shape[0], 2);
    image_reader *reader = open_file("a.npy");
    assert_false(image_read_components(reader, 3));
    assert_message("a.npy", "not a gradient");
    image_close(reader);
}

static void components_are_x_first_in_vector_images(void **state)
{
    (void)state;
    image_info info = make_info("2x2:uint8", 1);
    info.components = 2;
    for (size_t i = 0; i < COUNT(volumes); i++) {
        if (!is_built(volumes[i]))
            continue;
        write_pattern(volumes[i], &info, 4);
        image_reader *reader = open_file(volumes[i]);
        double *values = read_values(reader);
        for (int64_t pixel = 0; pixel < 4; pixel++) {
            assert_close(values[2 * pixel], pattern_value(4 + pixel));
            assert_close(values[2 * pixel + 1], pattern_value(pixel));
        }
        free(values);
        image_close(reader);
    }
}

static void pictures(void **state)
{
    (void)state;
    for (int variant = 0; variant < 8; variant++) {
        image_info info = make_info(variant & 1 ? "9x7:uint16" : "9x7:uint8", 1 + variant / 2);
        info.rgb = info.channels > 2;
        info.alpha = info.channels % 2 == 0;
        assert_volume_round_trips(&info, 11);
        static const char *const paths[] = {"a.png", "a.tif"};
        for (size_t i = 0; i < COUNT(paths) && is_built(paths[i]); i++) {
            assert_round_trip(paths[i], &info, 11);
            assert_int_equal(describe_file(paths[i]).rgb, info.rgb);
            assert_int_equal(describe_file(paths[i]).alpha, info.alpha);
        }
    }
}

static void a_tall_picture_needs_little_memory(void **state)
{
    (void)state;
    const image_info info = make_info("1100000x2:uint8", 1);
    static const char *const paths[] = {"a.png", "a.tif", "a.nii.gz"};
    for (size_t i = 0; i < COUNT(paths) && is_built(paths[i]); i++) {
        write_pattern(paths[i], &info, 1 << 19);
        image_reader *reader = open_file(paths[i]);
        assert_in_range(image_reader_memory(reader), 1, image_elements(&info));
        assert_pattern(reader, 1 << 20);
        image_close(reader);
    }
}

static image_info oblique_volume(void)
{
    image_info info = make_info("2x3x4x5:int16", 1);
    const image_placement placement = {
        .dimensions = 3,
        .origin = {-10.5, 20.25, 3},
        .direction = {{0.36, 0.48, -0.8}, {-0.8, 0.6, 0}, {-0.48, -0.64, -0.6}}};
    const double spacing[] = {250, 2.5, 0.7, 1.366};
    memcpy(info.spacing, spacing, sizeof spacing);
    memcpy(info.unit, "um", 3);
    memcpy(info.time_unit, "ms", 3);
    info.time_axes = 1;
    info.time_origin = 40;
    info.placement = placement;
    return info;
}

static void geometry_is_kept_or_its_loss_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a.nrrd", ""},
        {"a.nii", ""},
        {"a.mha", "time unit"},
        {"a.tif", "origin, direction, time origin"},
        {"a.ome.tif", "origin, direction, time origin"},
        {"a.npy", "spacing, origin, direction, unit, time step, time origin, time unit"},
    };
    const image_info info = oblique_volume();
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *lost = cases[i][1];
        if (!is_built(cases[i][0]))
            continue;
        image_writer *writer = image_create(cases[i][0], &info);
        assert_done(writer);
        assert_string_equal(image_writer_losses(writer), lost);
        image_discard(writer);
        if (strstr(lost, "spacing"))
            continue;
        write_pattern(cases[i][0], &info, 120);
        const image_info found = describe_file(cases[i][0]);
        for (int axis = 0; axis < 4; axis++)
            assert_close(found.spacing[axis], info.spacing[axis]);
        assert_string_equal(found.unit, "um");
        assert_string_equal(found.time_unit, strstr(lost, "time unit") ? "" : "ms");
        for (int k = 0; k < 9 && !strstr(lost, "origin"); k++) {
            assert_close(found.time_origin, 40);
            assert_close(found.placement.origin[k / 3], info.placement.origin[k / 3]);
            assert_close(found.placement.direction[k / 3][k % 3],
                         info.placement.direction[k / 3][k % 3]);
        }
    }
}

static void an_origin_beyond_tiff_is_named_as_lost(void **state)
{
    (void)state;
    if (!is_built("a.tif"))
        return;
    image_info info = make_info("2x2:uint8", 1);
    info.spacing[1] = 1e-3;
    info.placement = (image_placement){2, 0, {1e308, 5}, {{1, 0, 0}, {0, 1, 0}}};
    image_writer *writer = image_create("a.tif", &info);
    assert_done(writer && image_write(writer, 0, 4, "abcd"));
    assert_string_equal(image_writer_losses(writer), "origin");
    assert_done(image_commit(writer));
    assert_close(describe_file("a.tif").placement.origin[1], 5);
}

static void time_never_becomes_z(void **state)
{
    (void)state;
    image_info info = make_info("3x4x5:uint8", 1);
    info.time_axes = 1;
    for (size_t i = 0; i < COUNT(volumes); i++) {
        if (!is_built(volumes[i]))
            continue;
        write_pattern(volumes[i], &info, 60);
        assert_int_equal(describe_file(volumes[i]).time_axes, 1);
        assert_int_equal(describe_file(volumes[i]).shape[0], 3);
    }
}

static void a_unit_cannot_add_to_a_header(void **state)
{
    (void)state;
    image_info info = make_info("3x4x5:uint8", 1);
    static const char unit[] = "%n\"\nslices=9\nbyte skip: 1<&";
    memcpy(info.unit, unit, sizeof unit);
    assert_volume_round_trips(&info, 60);
    assert_string_equal(describe_file("a.nrrd").unit, "%n__slices_9_byte skip_ 1__");
}

static void conversion_rounds_and_saturates(void **state)
{
    (void)state;
    const double values[] = {0.5, 1.5, 2.5, -1, 300, NAN, INFINITY};
    const uint8_t expected[] = {0, 2, 2, 0, 255, 0, 255};
    uint8_t bytes[COUNT(values)];
    image_convert(bytes, IMAGE_UINT8, values, IMAGE_FLOAT64, COUNT(values));
    assert_memory_equal(bytes, expected, sizeof bytes);

    const uint64_t large[] = {INT64_MAX - 1, UINT64_MAX};
    int64_t wide[2];
    image_convert(wide, IMAGE_INT64, large, IMAGE_UINT64, 2);
    assert_true(wide[0] == INT64_MAX - 1 && wide[1] == INT64_MAX);
    image_convert(wide, IMAGE_INT64, (const double[]){-1e30, 1e30}, IMAGE_FLOAT64, 2);
    assert_true(wide[0] == INT64_MIN && wide[1] == INT64_MAX);

    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        const uint16_t half = (uint16_t)bits;
        uint16_t back;
        float value;
        image_convert(&value, IMAGE_FLOAT32, &half, IMAGE_FLOAT16, 1);
        image_convert(&back, IMAGE_FLOAT16, &value, IMAGE_FLOAT32, 1);
        assert_int_equal(back, (bits & 0x7FFF) > 0x7C00 ? 0x7E00 : bits);
        if (bits == 0x3C00 || bits == 0xC100 || bits == 1)
            assert_true(value == 1 || value == -2.5F || value == 0x1p-24F);
    }
}

static void filters_take_a_type_that_the_library_has(void **state)
{
    (void)state;
    static const int cases[][3] = {
        {IMAGE_INT16, IMAGE_INT16, STENCL_INT16},
        {IMAGE_BOOL, IMAGE_BOOL, STENCL_UINT8},
        {IMAGE_FLOAT16, IMAGE_FLOAT16, STENCL_FLOAT32},
        {IMAGE_INT64, IMAGE_INT64, STENCL_FLOAT64},
        {IMAGE_INT16, IMAGE_FLOAT64, STENCL_FLOAT32},
        {IMAGE_INT32, IMAGE_FLOAT64, STENCL_FLOAT64},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const image_info info = {.stored_type = cases[i][0], .type = cases[i][1]};
        assert_int_equal(image_filter_type(&info), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(every_type),
        IN_FOLDER(float16_and_bool_are_widened_where_they_must_be),
        IN_FOLDER(channels_components_and_time),
        IN_FOLDER(the_gradient_of_one_slice_keeps_its_three_components),
        IN_FOLDER(slabs_larger_than_the_buffers),
        IN_FOLDER(components_are_the_first_axis_of_npy),
        IN_FOLDER(components_are_x_first_in_vector_images),
        IN_FOLDER(pictures),
        IN_FOLDER(a_tall_picture_needs_little_memory),
        IN_FOLDER(geometry_is_kept_or_its_loss_is_named),
        IN_FOLDER(an_origin_beyond_tiff_is_named_as_lost),
        IN_FOLDER(time_never_becomes_z),
        IN_FOLDER(a_unit_cannot_add_to_a_header),
        cmocka_unit_test(conversion_rounds_and_saturates),
        cmocka_unit_test(filters_take_a_type_that_the_library_has),
    };
    return exit_status(cmocka_run_group_tests(tests, NULL, NULL));
}
