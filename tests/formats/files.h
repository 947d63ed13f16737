/* What the tests of file formats share. */
#ifndef TESTS_FORMATS_FILES_H
#define TESTS_FORMATS_FILES_H

#include "image.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Fails the test with the library's message. */
_Noreturn void fail_with_error(void);
#define assert_done(call) ((call) ? (void)0 : fail_with_error())

/* To a relative 1e-6. */
void assert_close(double actual, double expected);

/* A test that starts in an empty folder, which is removed after it. */
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)
int enter_folder(void **state);
int leave_folder(void **state);
int count_files(void);

/* Whether this build has the library that the file's format needs. */
bool is_built(const char *path);

/* After a call that failed: skips the test if the cause is a library that this build lacks. */
void skip_if_library_is_missing(void);

/* The program's exit status. With no failure, it is a skip if a library was ever missing. */
enum { SKIPPED = 77 };
int exit_status(int failures);

void put_file(const char *path, const void *bytes, size_t size);
void append_file(const char *path, const void *bytes, size_t size);
#define PUT(path, literal) put_file(path, literal, sizeof(literal) - 1)

/* In new memory, followed by a zero byte. */
char *get_file(const char *path, size_t *size);

/* From a shape such as "2x3:uint8". */
image_info make_info(const char *shape, int64_t channels);

/* Element `index` of the images of write_pattern(). Every type but bool holds it. */
double pattern_value(int64_t index);

/* Writes the pattern, with components one after the other, in slabs of `step` elements. */
void write_pattern(const char *path, const image_info *info, int64_t step);

image_reader *open_file(const char *path);
image_info describe_file(const char *path);

/* All of the reader's values, in new memory. */
double *read_values(image_reader *reader);

/* That the latest message, or that of opening the file, has its name and `cause`. */
void assert_message(const char *path, const char *cause);
void assert_refused(const char *path, const char *cause);

#endif
