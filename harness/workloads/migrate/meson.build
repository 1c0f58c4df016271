adapter_sources += files('chain.cpp', 'command.cpp', 'hashes.cpp', 'ledger.cpp', 'node.cpp',
                         'places.cpp', 'scenes.cpp', 'table.cpp', 'workload.cpp')
