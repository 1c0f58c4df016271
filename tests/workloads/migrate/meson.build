sources += files('ledger_test.cpp', 'reference_test.cpp')
gpu_sources += files('gpu_test.cpp')
deps += [declare_dependency(link_with: migrate_command), crypto_dep]
