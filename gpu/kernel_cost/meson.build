sources += files('instrumented.cpp', 'source.cpp')
gpu_texts += files('counting.cuh')
