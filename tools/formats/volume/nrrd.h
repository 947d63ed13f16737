/* NRRD (.nrrd, .nhdr): lines of "field: value", with lists that have the fastest axis first. */
#ifndef FORMATS_NRRD_H
#define FORMATS_NRRD_H

#include "io/header.h"

/* The names of the types. The first of each is the one that is written. */
extern const header_word nrrd_types[];

#endif
