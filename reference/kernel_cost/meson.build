clp_dep = dependency('clp', version: '>=1.17', required: get_option('clp'), include_type: 'system')
deps += clp_dep
sources += files(
  'analysis/access.cpp',
  'analysis/arithmetic.cpp',
  'analysis/induction.cpp',
  'analysis/inputs.cpp',
  'analysis/interpreter.cpp',
  'analysis/linear_program.cpp',
  'analysis/polynomial.cpp',
  'analysis/potential.cpp',
  'analysis/prover.cpp',
  'analysis/scopes.cpp',
  'analysis/state.cpp',
  'analysis/symbols.cpp',
  clp_dep.found() ? 'analysis/clp.cpp' : 'analysis/no_clp.cpp',
  'bounds.cpp',
  'formula.cpp',
  'intrinsics.cpp',
  'lanes.cpp',
  'memory_model.cpp',
  'program.cpp',
  'simulator.cpp',
)
