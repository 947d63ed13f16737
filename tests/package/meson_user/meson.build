project('user', 'c')

executable('sobel', 'sobel.c', dependencies: dependency('stencl'))
