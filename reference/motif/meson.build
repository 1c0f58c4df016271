sources += files('alignment.cpp', 'background.cpp', 'filter.cpp', 'lookahead.cpp',
                           'model.cpp', 'peaks.cpp', 'sampler.cpp', 'scan.cpp', 'significance.cpp')
