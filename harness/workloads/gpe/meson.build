sources += files('files.cpp', 'judge.cpp', 'review.cpp', 'setup.cpp', 'workload.cpp')
sources += files('../../../formats/key_file.cpp')
gpu_sources += files('gpu.cpp')
