sources += files('judge.cpp', 'review.cpp', 'runners.cpp', 'scan.cpp', 'setup.cpp', 'workload.cpp')
gpu_sources += files('gpu_plan.cpp')
