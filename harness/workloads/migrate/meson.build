sources += files('chain.cpp', 'hashes.cpp', 'places.cpp', 'workload.cpp')
gpu_sources += files('gpu.cpp')
deps += crypto_dep
