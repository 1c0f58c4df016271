sources += files('deflection.cpp', 'judge.cpp', 'metric.cpp', 'options.cpp', 'picture.cpp',
                 'scene.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
deps += [scenes_dep, images_dep]
