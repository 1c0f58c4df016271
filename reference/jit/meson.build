# Without these flags, the compiler will not vectorise a square root or a select.
formula_args = reference_args + ['-fno-math-errno', '-fno-trapping-math']
formula_fmt_dep = dependency('fmt', version: '>=9', include_type: 'system')
reference_sources += files('builder.cpp', 'compile.cpp', 'enclosure.cpp', 'program.cpp',
                           'syntax.cpp', 'translator.cpp', 'unfused.cpp')
reference_deps += [
  formula_fmt_dep,
  declare_dependency(link_whole: static_library(
    'reprise_formulas', 'evaluator.cpp', 'loops.cpp', 'map.cpp', include_directories: root,
    cpp_args: formula_args)),
]
