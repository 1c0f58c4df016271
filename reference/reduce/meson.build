sources += files('exact_sum.cpp', 'sum.cpp')
