/* Reads every file of the corpus that STENCL_CORPUS names, and compares it with MANIFEST.tsv. */
#include "files.h"

#include <math.h>
#include <stdio.h>

enum { PATH, SHAPE, DTYPE, CHANNELS, SPACING, SUM, WEIGHTED_SUM, COLUMNS };
enum { MAX_FILES = 256, LINE_SIZE = 1024 };

static double next_number(char **list)
{
    const double number = strtod(*list, list);
    *list += **list == ',';
    return number;
}

static image_reader *open_entry(char **columns)
{
    char text[LINE_SIZE];
    image_raw raw;
    const bool headerless = image_format_of(columns[PATH]) == IMAGE_RAW;
    if (headerless) {
        (void)snprintf(text, sizeof text, "%s:%s", columns[SHAPE], columns[DTYPE]);
        for (char *comma = strchr(text, ','); comma; comma = strchr(comma, ','))
            *comma = 'x';
        assert_done(image_parse_raw(text, &raw));
    }
    (void)snprintf(text, sizeof text, "%s/%s", getenv("STENCL_CORPUS"), columns[PATH]);
    image_reader *reader = image_open(text, &(image_request){.raw = headerless ? &raw : NULL});
    if (!reader)
        skip_if_library_is_missing();
    assert_done(reader);
    return reader;
}

static void matches_the_manifest(void **state)
{
    char **columns = *state;
    image_reader *reader = open_entry(columns);
    const image_info *info = image_describe(reader);
    assert_string_equal(image_type_name(info->stored_type), columns[DTYPE]);
    assert_int_equal(info->channels, next_number(&columns[CHANNELS]));
    for (int axis = 0; axis < info->ndim; axis++) {
        assert_int_equal(info->shape[axis], next_number(&columns[SHAPE]));
        assert_close(info->spacing[axis], next_number(&columns[SPACING]));
    }
    assert_string_equal(columns[SPACING], "");

    double *values = read_values(reader);
    double sum = 0;
    double weighted_sum = 0;
    for (int64_t i = 0; i < image_elements(info); i++) {
        const double value = isnan(values[i]) ? 0 : values[i];
        sum += value;
        weighted_sum += value * (double)(1 + i % 251);
    }
    assert_close(sum, next_number(&columns[SUM]));
    assert_close(weighted_sum, next_number(&columns[WEIGHTED_SUM]));
    free(values);
    image_close(reader);
}

int main(void)
{
    static char lines[MAX_FILES][LINE_SIZE];
    static char *columns[MAX_FILES][COLUMNS];
    static struct CMUnitTest tests[MAX_FILES];
    const char *corpus = getenv("STENCL_CORPUS");
    if (!corpus)
        return SKIPPED;
    (void)snprintf(lines[0], LINE_SIZE, "%s/MANIFEST.tsv", corpus);
    FILE *manifest = fopen(lines[0], "r");
    if (!manifest) {
        perror(lines[0]);
        return EXIT_FAILURE;
    }
    size_t count = 0;
    for (int line = 0; count < MAX_FILES && fgets(lines[count], LINE_SIZE, manifest); line++) {
        for (int column = 0; column < COLUMNS; column++)
            columns[count][column] = strtok(column ? NULL : lines[count], "\t");
        tests[count] = (struct CMUnitTest){.name = columns[count][PATH],
                                           .test_func = matches_the_manifest,
                                           .initial_state = (void *)columns[count]};
        count += line > 0;
    }
    (void)fclose(manifest);
    return count ? exit_status(_cmocka_run_group_tests("corpus", tests, count, NULL, NULL))
                 : EXIT_FAILURE;
}
