cost_sources_dep = declare_dependency(
  link_with: static_library('reprise_cost_sources', 'source.cpp', 'source_lines.cpp',
                            dependencies: harness_dep),
  dependencies: harness_dep,
)
adapter_deps += cost_sources_dep
adapter_sources += files('command.cpp', 'cost_file.cpp', 'extent.cpp', 'gate.cpp', 'judge.cpp',
                         'setup.cpp', 'workload.cpp')
if have_cuda
  adapter_sources += files('gpu_runners.cpp')
endif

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
    command: [python, files('../../../scripts/embed.py'), 'harness/workloads/kernel_cost/front',
              '@OUTPUT@', '@INPUT@'],
  )
  extra_programs += executable(
    'reprise-lower', 'front/builder.cpp', 'front/calls.cpp', 'front/cursor.cpp',
    'front/expressions.cpp', 'front/intrinsics.cpp', 'front/lowering.cpp', 'front/main.cpp',
    'front/objects.cpp', 'front/statements.cpp', 'front/types.cpp', 'front/unit.cpp',
    stand_in_headers, cpp_args: llvm_headers, dependencies: [cost_sources_dep, libclang_dep],
    override_options: ['optimization=1'], link_language: 'cpp', install: true)
endif
