test_sources += files('reference_test.cpp')
planted_sources += files('bugs.cpp')
