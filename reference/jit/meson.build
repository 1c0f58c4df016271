sources += files('audit.cpp', 'builder.cpp', 'compile.cpp', 'enclosure.cpp', 'overflow.cpp',
                 'program.cpp', 'syntax.cpp', 'translator.cpp', 'unfused.cpp')
deps += fmt_dep
# Without these flags, the compiler will not vectorise a square root or a select.
apart += static_library('jit_loops', 'evaluator.cpp', 'loops.cpp', 'map.cpp', 'pack_functions.cpp',
                        include_directories: root,
                        cpp_args: reference_args + ['-fno-math-errno', '-fno-trapping-math'])

# For this file, and for those that use it. Packs are whole vector registers, so loops must be too.
pack_args = reference_args + cpp.get_supported_arguments(
  '-fopenmp-simd', '-fno-math-errno', '-fno-trapping-math', '-ffp-contract=fast',
  '-mprefer-vector-width=512')
apart += static_library('jit_packs', 'pack_evaluator.cpp', include_directories: root,
                        cpp_args: pack_args)
