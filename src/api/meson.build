library_sources += files('poisson.c', 'run.c', 'solve_estimate.c')
