sources += files('families.cpp', 'jacobi.cpp', 'lapack.cpp', 'measures.cpp')
