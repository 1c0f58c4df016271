sources += files('audit.cpp', 'builder.cpp', 'compile.cpp', 'enclosure.cpp', 'overflow.cpp',
                 'program.cpp', 'syntax.cpp', 'translator.cpp', 'unfused.cpp')
deps += fmt_dep
# Without these flags, the compiler will not vectorise a square root or a select.
apart += static_library('jit_loops', 'evaluator.cpp', 'loops.cpp', 'map.cpp', include_directories: root,
                        cpp_args: reference_args + ['-fno-math-errno', '-fno-trapping-math'])
