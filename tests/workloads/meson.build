foreach name : workloads
  sources = []
  gpu_sources = []  # Built only with CUDA.
  deps = [adapters[name]]
  subdir(name.underscorify())
  own = [shared_library(name + '-bugs', name.underscorify() / 'bugs.cpp', link_with: plant_lib,
                        dependencies: deps, kwargs: as_test_module)]
  sources += have_cuda ? gpu_sources : []
  if sources.length() > 0
    own += executable(name + '-tests', sources, dependencies: [deps, runner_dep, gtest_dep],
                      kwargs: as_unit_test)
  endif
  test_programs += own
  alias_target('test-' + name, own)
endforeach
