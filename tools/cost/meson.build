# libclang has no pkg-config file, and Debian keeps each version in a folder of its own.
llvm = '/usr/lib/llvm-19'
llvm_headers = fs.is_dir(llvm / 'include') ? ['-isystem' + llvm / 'include'] : []
libclang = get_option('libclang').require(cpp.has_header('clang-c/Index.h', args: llvm_headers),
                                          error_message: 'clang-c/Index.h was not found')
libclang_dep = cpp.find_library(llvm_headers.length() > 0 ? 'clang-19' : 'clang', required: libclang)
if libclang_dep.found()
  stand_in_headers = custom_target(
    input: ['front/stand_ins/cooperative_groups.h', 'front/stand_ins/cuda_fp16.h',
            'front/stand_ins/prelude.h'],
    output: 'stand_in_headers.cpp',
    command: [python, files('../../scripts/embed.py'), 'tools/cost/front', '@OUTPUT@', '@INPUT@'],
  )
  programs += executable(
    'reprise-lower', 'front/builder.cpp', 'front/calls.cpp', 'front/cursor.cpp',
    'front/expressions.cpp', 'front/intrinsics.cpp', 'front/lowering.cpp', 'front/main.cpp',
    'front/objects.cpp', 'front/statements.cpp', 'front/types.cpp', 'front/unit.cpp',
    stand_in_headers, cpp_args: llvm_headers, dependencies: [deps, libclang_dep],
    override_options: in_batches + ['optimization=1'], link_language: 'cpp', install: true,
    install_dir: parts_dir, install_rpath: part_rpath)
endif

programs += shared_library('cost-command', 'command.cpp', 'cost_file.cpp', 'gate.cpp',
                           dependencies: [deps, cli_dep], kwargs: as_command)
