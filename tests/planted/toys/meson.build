foreach toy : ['squares', 'walk']
  test_programs += shared_library(toy, toy + '.cpp', have_cuda ? toy + '.cu' : [],
                                  dependencies: core_dep, kwargs: as_test_module)
endforeach
