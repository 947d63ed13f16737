/* Mutates small files. Each must be refused by name, or be read and then survive a conversion.
 * Usage: test_fuzz [ROUNDS [SEED [FILE...]]], where the files, by absolute path, are more seeds. */
#include "files.h"
#include "headers.h"

#include <math.h>
#include <stdio.h>

enum { MAX_SEEDS = 256, MAX_ELEMENTS = 1 << 16, MAX_MEMORY = 64 << 20, GROWTH = 256 };

typedef struct seed {
    const char *path;
    char *bytes;
    size_t size;
} seed;

static const char *const outputs[] = {"o.npy", "o.mha", "o.nrrd",    "o.nii",
                                      "o.tif", "o.png", "o.ome.tif", "o.nii.gz"};
static long rounds = 20000;
static uint64_t random_state = 1;
static char **extra_paths;

static size_t random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return limit ? (size_t)(random_state >> 33) % limit : 0;
}

static size_t gather_seeds(seed *seeds)
{
    size_t count = 0;
    put_data_files();
    for (const sample_file *sample = valid_files; sample->path; sample++)
        seeds[count++] = (seed){sample->path, strdup(sample->text), strlen(sample->text)};
    static const char *const shapes[] = {"3x4:uint16", "2x2x3x4:float32", "3x2x2:uint8"};
    for (size_t i = 0; i < COUNT(outputs) * COUNT(shapes); i++) {
        const char *path = outputs[i / COUNT(shapes)];
        image_info info = make_info(shapes[i % COUNT(shapes)], 1 + (int64_t)(i % COUNT(shapes)));
        if (!is_built(path) || (strstr(path, "png") && info.ndim > 2))
            continue;
        info.time_axes = info.ndim == 4;
        info.spacing[0] = 2.5;
        info.placement = (image_placement){3, 0, {1, 2, 3}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        memcpy(info.unit, "mm", 3);
        write_pattern(path, &info, 100);
        seeds[count].path = path;
        seeds[count].bytes = get_file(path, &seeds[count].size);
        count++;
    }
    for (char **path = extra_paths; path && *path && count < MAX_SEEDS; path++, count++) {
        seeds[count].path = strrchr(*path, '/') + 1;
        seeds[count].bytes = get_file(*path, &seeds[count].size);
    }
    return count;
}

static size_t mutate(char *bytes, size_t size, const seed *other)
{
    static const char *const words[] = {
        "0",     "-1",     "2147483648", "9223372036854775807",
        "1e308", "1e-320", "nan",        "inf",
        "%n",    "%d",     "\n",         "\r",
        " ",     "\"",     "(",          ")",
        ",",     "none",   "9",          "\xFF\x7F",
    };
    const size_t at = random_below(random_below(2) && size > 600 ? 600 : size);
    const char *word = words[random_below(COUNT(words))];
    size_t length = strlen(word);
    switch (random_below(8)) {
    case 0: bytes[at] = (char)(bytes[at] ^ 1 << random_below(8)); return size;
    case 1: bytes[at] = (char)random_below(256); return size;
    case 2: bytes[at] = (char)('0' + random_below(10)); return size;
    case 3: memset(bytes + at, random_below(2) ? 0 : 0xFF, 1 + random_below(8)); return size;
    case 4:
        length = random_below(random_below(8) && size - at > 8 ? 8 : size - at);
        memmove(bytes + at, bytes + at + length, size - at - length);
        return size - length;
    case 5: memcpy(bytes + at, word, length); return size;
    case 6: /* a line of another file, at the start of a line */
        word = other->bytes + random_below(other->size);
        word += strcspn(word, "\n");
        length = *word ? 1 + strcspn(word + 1, "\n") : 0;
        length = length < GROWTH / 4 ? length : 0;
        break;
    default: break;
    }
    const char *line_end = *word == '\n' ? memchr(bytes + at, '\n', size - at) : NULL;
    const size_t place = line_end ? (size_t)(line_end - bytes) : at;
    memmove(bytes + place + length, bytes + place, size - place);
    memcpy(bytes + place, word, length);
    return size + length;
}

/* Whatever was read must give a file that can be read again, or be refused. */
static void convert(const image_info *info, const void *slab)
{
    const char *path = outputs[random_below(COUNT(outputs))];
    (void)remove(path);
    image_writer *writer = image_create(path, info);
    if (!writer) {
        assert_message(path, ": ");
        return;
    }
    assert_done(image_write(writer, 0, image_elements(info), slab) && image_commit(writer));
    const image_info back = describe_file(path);
    assert_int_equal(image_elements(&back), image_elements(info));
}

static bool try_file(const char *path)
{
    static double slab[MAX_ELEMENTS];
    image_reader *reader = image_open(path, NULL);
    bool read = reader != NULL;
    if (reader && image_reader_memory(reader) < MAX_MEMORY) {
        const image_info *info = image_describe(reader);
        const int64_t elements = image_elements(info);
        for (int axis = 0; axis < info->ndim; axis++)
            assert_true(info->shape[axis] > 0 && info->spacing[axis] > 0 &&
                        isfinite(info->spacing[axis]));
        const int64_t count = elements < MAX_ELEMENTS ? elements : MAX_ELEMENTS;
        read = image_read(reader, count / 2, count - count / 2, slab) &&
               image_read(reader, 0, count, slab);
        if (read && count == elements)
            convert(info, slab);
    }
    if (!read)
        assert_message(path, ": ");
    image_close(reader);
    return read;
}

static void mutated_files(void **state)
{
    (void)state;
    seed seeds[MAX_SEEDS];
    const size_t count = gather_seeds(seeds);
    long accepted = 0;
    for (long round = 0; round < rounds; round++) {
        const seed *original = &seeds[random_below(count)];
        char *bytes = calloc(original->size + GROWTH + 32, 1);
        size_t size = original->size;
        memcpy(bytes, original->bytes, size);
        for (size_t changes = 1 + random_below(3); changes > 0; changes--)
            size = mutate(bytes, size, &seeds[random_below(count)]);
        char path[256];
        (void)snprintf(path, sizeof path, "mutated %s", original->path);
        put_file(path, bytes, size);
        free(bytes);
        accepted += try_file(path);
    }
    for (size_t i = 0; i < count; i++)
        free(seeds[i].bytes);
    print_message("%ld of %ld mutated files were read\n", accepted, rounds);
    assert_in_range(accepted, rounds / 20, rounds - rounds / 20);
}

int main(int argc, char **argv)
{
    rounds = argc > 1 ? strtol(argv[1], NULL, 10) : rounds;
    random_state = argc > 2 ? strtoull(argv[2], NULL, 10) : random_state;
    extra_paths = argc > 3 ? argv + 3 : NULL;
    const struct CMUnitTest tests[] = {IN_FOLDER(mutated_files)};
    return exit_status(cmocka_run_group_tests(tests, NULL, NULL));
}
