library_sources += files('poisson.c', 'run.c')
