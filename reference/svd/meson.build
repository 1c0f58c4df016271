sources += files('families.cpp', 'gram.cpp', 'jacobi.cpp', 'lapack.cpp', 'measures.cpp')
# Without these flags, a square root is not vectorised, or takes half a vector at a time.
lane_args = cpp.get_supported_arguments('-fno-math-errno', '-mprefer-vector-width=512')
apart += static_library('svd_lanes', 'lanes.cpp', 'tall.cpp', dependencies: eigen_dep,
                        include_directories: root, cpp_args: reference_args + eigen_args + lane_args)
