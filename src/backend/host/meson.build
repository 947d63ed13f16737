library_sources += files('host.c')

# The kernels, once for each instruction set and precision: name, vector bytes, flags.
instruction_sets = [['baseline', 16, []]]
if host_machine.cpu_family() == 'x86_64'
  library_arguments += '-DSTENCL_HAS_X86_KERNELS'
  # On Windows, GCC spills wide vectors to a stack that it has not aligned for them.
  avx = ['-mavx2', '-mfma']
  if host_machine.system() == 'windows' and cc.get_id() == 'gcc'
    avx += '-Wa,-muse-unaligned-vector-move'
  endif
  instruction_sets += [
    ['avx2', 32, avx],
    ['avx512', 64, avx + ['-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']],
  ]
endif

# Neither flag changes a result; both let loops with comparisons and roots be vectorised.
kernel_arguments = ['-fno-math-errno', '-fno-trapping-math']
# A subproject has its parent's build type, and these are of no use unoptimised. With a sanitizer's
# checks in them, though, optimising takes far longer than it saves.
kernel_optimization = get_option('b_sanitize') == 'none' ? 'optimization=3' : 'optimization=0'
foreach set : instruction_sets
  optimization = kernel_optimization
  # An x86 without AVX2 calls the C library for each fused multiply-add, so more code gains little.
  if optimization == 'optimization=3' and set[0] == 'baseline' and instruction_sets.length() > 1
    optimization = 'optimization=2'
  endif
  foreach bits : [16, 32, 64]
    name = 'host_kernels_@0@_@1@'.format(set[0], bits)
    lanes = set[1] * 8 / bits
    library_objects += static_library(
      name,
      'kernels.c',
      bits == 16 ? [] : 'solver_kernels.c',
      prebuilt[1],
      c_args: strict_warnings + kernel_arguments + set[2] + [
        '-DKERNEL_LIST=' + name,
        '-DSOLVER_KERNEL_LIST=solver_kernels_@0@_@1@'.format(set[0], bits),
        '-DFLOAT64=@0@'.format(bits / 64),
        '-DLANES=@0@'.format(lanes > 16 ? 16 : lanes),
      ] + (bits == 16 ? ['-DINT16', '-Wno-conversion'] : []),
      include_directories: library_includes,
      gnu_symbol_visibility: 'hidden',
      pic: true,
      override_options: optimization,
    ).extract_all_objects(recursive: false)
  endforeach
endforeach
