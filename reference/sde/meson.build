sources += files('draws.cpp', 'kuramoto.cpp', 'order.cpp', 'plain.cpp', 'sample.cpp', 'serial.cpp',
                 'steps.cpp', 'trials.cpp')
