sources += files('files.cpp', 'judge.cpp', 'setup.cpp', 'volume.cpp', 'workload.cpp')
sources += files('../../../formats/images/segmentation.cpp', '../../../formats/thermal_table.cpp',
                 '../../../formats/vtk.cpp')
gpu_sources += files('gpu.cpp')
deps += image_parameters_dep
