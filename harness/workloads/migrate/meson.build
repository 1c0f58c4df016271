sources += files('chain.cpp', 'hashes.cpp', 'places.cpp', 'table.cpp', 'workload.cpp')
deps += crypto_dep
