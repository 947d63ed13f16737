/* Where NVRTC's files may be. */
#ifndef BACKEND_CUDA_NVRTC_SEARCH_H
#define BACKEND_CUDA_NVRTC_SEARCH_H

#include "base/os.h"

/* Offers each NVRTC that opens, up to major version `newest`, until `take` gives true; and then
 * gives true. The place counts for more than the version, and in one place the newest is first. */
bool nvrtc_search(int newest, bool (*take)(void *data, void *library), void *data);

/* NVRTC opens its built-ins by their bare name, which finds them only on the library path or if
 * they are open already. This opens those that lie beside the NVRTC that holds `inside`. */
bool nvrtc_open_builtins(os_function inside, int major, int minor);

#endif
