/* What sets one maker's GPUs apart, beyond the limits that their drivers state. */
#ifndef BACKEND_VENDORS_H
#define BACKEND_VENDORS_H

#include <stdint.h>

/* A device that is no GPU has the first, which only simulators and tests then use. */
typedef enum gpu_vendor {
    VENDOR_NVIDIA,
    VENDOR_AMD,
    VENDOR_INTEL,
    VENDOR_OTHER,
    VENDOR_COUNT
} gpu_vendor;

typedef struct vendor_traits {
    uint32_t pci_id;
    int unit_lanes; /* of arithmetic, in what its driver calls a compute unit */

    /* The schedules' own shapes suit NVIDIA's GPUs, and are cut down to these. A word is a 32-bit
     * register of one work-item. tests/vendors/compile.py tells whether any spills. */
    int block_words; /* in a block's window and results */
    int slide_words; /* in the sums of a thread that slides */
    int march_words; /* that a marching thread keeps from turn to turn */
    int march_rows;  /* of its block, in a volume */
} vendor_traits;

extern const vendor_traits vendors[VENDOR_COUNT];

gpu_vendor vendor_with_id(uint32_t pci_id);

#endif
