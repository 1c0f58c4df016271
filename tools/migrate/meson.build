migrate_command = shared_library('migrate-command', 'command.cpp', 'ledger.cpp', 'node.cpp', 'scenes.cpp',
                                 dependencies: [deps, cli_dep, crypto_dep],
                                 kwargs: as_command + {'override_options': in_batches})
programs += migrate_command
