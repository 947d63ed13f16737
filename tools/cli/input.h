/* An input file as a command sees it: after the options that say how to read it, and with or
 * without its alpha. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "commands.h"

typedef struct input_file {
    image_info info; /* of what input_read() gives */
    image_reader *reader;
    int64_t stored_channels;
    bool luma;
    bool has_holes; /* a value marks them, and they are read as NaN */
    double nodata;
    void *chunk; /* stored pixels, where they have to be reworked; or NULL */
    int64_t chunk_pixels;
} input_file;

/* Opens `path`, or with --stack all of the inputs, as the options say, and prints the reader's
 * notes. `output` may be NULL. On failure it has said why. */
image_reader *input_open_reader(const arguments *args, const char *path, const char *output);

/* convert gets the stored type, or --dtype, and keeps alpha. Other commands get a type that the
 * library has, and no alpha. Close the input_file whatever the outcome. */
outcome input_open(const task *job, input_file *input);
void input_close(input_file *input);

uint64_t input_memory(const input_file *input);

/* As image_read(), for whole pixels. */
outcome input_read(input_file *input, int64_t first, int64_t count, void *slab);

#endif
