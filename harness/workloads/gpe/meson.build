sources += files('files.cpp', 'judge.cpp', 'review.cpp', 'setup.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')

# Never installed, as FFTW is under the GPL.
fftw_dep = dependency('fftw3', required: false, include_type: 'system')
if fftw_dep.found()
  loads += shared_library('gpe-fftw', 'fftw.cpp', include_directories: root, dependencies: fftw_dep,
                          name_prefix: '')
endif
