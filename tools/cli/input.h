/* An input file as a command sees it: after --raw and --gray, and with or without its alpha. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "commands.h"

typedef struct input_file {
    image_info info; /* of what input_read() gives */
    image_reader *reader;
    int64_t stored_channels;
    bool luma;
    void *chunk; /* stored pixels, where they have to be reworked; or NULL */
    int64_t chunk_pixels;
} input_file;

/* convert gets the stored type, or --dtype, and keeps alpha. Other commands get a type that the
 * library has, and no alpha. Close the input_file whatever the outcome. */
outcome input_open(const task *job, input_file *input);
void input_close(input_file *input);

uint64_t input_memory(const input_file *input);

/* As image_read(), for whole pixels. */
outcome input_read(input_file *input, int64_t first, int64_t count, void *slab);

#endif
