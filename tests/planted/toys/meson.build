toy_kernels = have_cuda ? static_library('kernels', 'kernels.cu', dependencies: core_dep,
                                         build_by_default: false) : []
foreach toy : ['squares', 'walk']
  test_programs += shared_library(toy, toy + '.cpp', link_with: toy_kernels, dependencies: core_dep,
                                  kwargs: as_test_module)
endforeach
