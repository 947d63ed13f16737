/* Notes where a result is as asked, and may not be as meant. */
#ifndef CLI_CAUTIONS_H
#define CLI_CAUTIONS_H

#include "grid.h"

/* Prints what the reader has to say so far. NULL is fine. */
void caution_from_reader(image_reader *reader);

/* About filtering the image along those axes. */
void caution_about_grid(const task *job, const image_info *info, const grid *axes);

/* About writing the image in the format of the task's output. */
void caution_about_unit(const task *job, const image_info *info);

#endif
