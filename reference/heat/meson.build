sources += files('finite_volume.cpp', 'model.cpp', 'plain.cpp', 'run.cpp', 'serial.cpp')
# Without -march, whose fused products would change the last bits of inputs from machine to machine.
apart += static_library('heat_portable', 'conductivity.cpp', 'experiment.cpp', 'samples.cpp',
                        'transient.cpp', include_directories: root)
