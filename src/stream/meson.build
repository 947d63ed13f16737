library_sources += files('host_arrays.c', 'reach.c')
