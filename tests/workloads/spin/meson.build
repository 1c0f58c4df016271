sources += files('simd_test.cpp', 'survey_test.cpp')
gpu_sources += files('gpu_test.cpp')
