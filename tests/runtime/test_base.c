/* The helpers under everything else. */
#include "base/hash.h"
#include "base/sized.h"
#include "base/text.h"
#include "base/workers.h"
#include "support.h"

#include <math.h>

static void a_message_can_quote_the_last(void **state)
{
    (void)state;
    error_set("inner");
    error_set("outer: %s", stencl_error_message());
    error_mute();
    error_set("from clean-up");
    error_unmute();
    assert_string_equal(stencl_error_message(), "outer: inner");
    error_set("%9000d", 1);
    const char *message = stencl_error_message();
    assert_string_equal(message + strlen(message) - 4, " ...");
}

static hash hash_of(const void *bytes, size_t size)
{
    hash sum = {0};
    hash_add(&sum, bytes, size);
    return sum;
}

static void every_bit_and_the_length_change_a_hash(void **state)
{
    (void)state;
    enum { SIZE = 41, BITS = 8 * SIZE };
    unsigned char bytes[SIZE] = {0};
    hash seen[BITS + SIZE + 1];
    for (int bit = 0; bit < BITS; bit++) {
        bytes[bit / 8] = (unsigned char)(1 << bit % 8);
        seen[bit] = hash_of(bytes, SIZE);
        bytes[bit / 8] = 0;
    }
    for (size_t size = 0; size <= SIZE; size++)
        seen[BITS + size] = hash_of(bytes, size);
    for (int first = 0; first < BITS + SIZE + 1; first++)
        for (int second = 0; second < first; second++)
            assert_true(seen[first].low != seen[second].low &&
                        seen[first].high != seen[second].high);

    hash early = hash_of("a", 1);
    hash late = hash_of("ab", 2);
    hash_add(&early, "bc", 2);
    hash_add(&late, "c", 1);
    assert_false(hash_equal(early, late));
}

static void text_grows(void **state)
{
    (void)state;
    text words = {0};
    for (int index = 0; index < 1000; index++) {
        text_format(&words, "%03d", index);
        text_append(&words, ",");
    }
    assert_false(words.failed);
    assert_int_equal(words.length, 4000);
    assert_string_equal(words.data + 3992, "998,999,");
    text_free(&words);
}

static void numbers_read_well(void **state)
{
    (void)state;
    assert_string_equal(number_text(-2.5e-9).text, "-2.5e-09");
    assert_string_equal(number_text(INFINITY).text, "inf");
    assert_string_equal(number_text(NAN).text, "nan");
    assert_string_equal(bytes_text(1023).text, "1023 bytes");
    assert_string_equal(bytes_text(3ULL << 29).text, "1.5 GiB");
    assert_string_equal(bytes_text(UINT64_MAX).text, "16 EiB");
}

static void structs_of_other_releases_are_read_and_written(void **state)
{
    (void)state;
    const size_t word = sizeof(size_t);
    size_t ours[3] = {9, 9, 9};
    size_t theirs[4] = {2 * word, 5, 6, 7};
    assert_ok(sized_read(ours, sizeof ours, theirs, "options"));
    assert_memory_equal(ours, ((size_t[]){sizeof ours, 5, 0}), sizeof ours);
    assert_ok(sized_read(ours, sizeof ours, NULL, "options"));
    assert_int_equal(ours[1], 0);

    ours[1] = 1;
    assert_ok(sized_write(theirs, ours, sizeof ours, "info"));
    assert_memory_equal(theirs, ((size_t[]){2 * word, 1, 6, 7}), sizeof theirs);
    theirs[0] = sizeof theirs;
    assert_fails(sized_read(ours, sizeof ours, theirs, "options"), STENCL_ERROR_UNSUPPORTED,
                 "options sets a field");
    assert_ok(sized_write(theirs, ours, sizeof ours, "info"));
    assert_memory_equal(theirs, ((size_t[]){sizeof theirs, 1, 0, 0}), sizeof theirs);
    assert_ok(sized_read(ours, sizeof ours, theirs, "options"));

    const size_t never[] = {0, word + 1, SIZE_MAX / word * word};
    for (int index = 0; index < 3; index++) {
        theirs[0] = never[index];
        assert_fails(sized_read(ours, sizeof ours, theirs, "options"), STENCL_ERROR_ARGUMENT,
                     "options has a struct_size");
    }
}

static void count_visit(void *data, size_t index)
{
    ((int *)data)[index]++;
}

static void workers_do_each_task_once(void **state)
{
    (void)state;
    enum { MOST = 40, ROUNDS = 20 };
    for (int threads = 1; threads <= 8; threads *= 2) {
        workers *pool;
        int visits[MOST] = {0};
        assert_ok(workers_create(threads, &pool));
        for (size_t loop = 0; loop < (size_t)ROUNDS * (MOST + 1); loop++)
            workers_run(pool, loop % (MOST + 1), count_visit, visits);
        workers_destroy(pool);
        for (int index = 0; index < MOST; index++)
            assert_int_equal(visits[index], ROUNDS * (MOST - index));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_can_quote_the_last),
        cmocka_unit_test(every_bit_and_the_length_change_a_hash),
        cmocka_unit_test(text_grows),
        cmocka_unit_test(numbers_read_well),
        cmocka_unit_test(structs_of_other_releases_are_read_and_written),
        cmocka_unit_test(workers_do_each_task_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
