gpu_parts = {}  # By workload.
have_cuda = add_languages('cuda', required: get_option('cuda'), native: false)
if have_cuda and meson.get_compiler('cuda').version().version_compare('<12.8')
  get_option('cuda').require(false, error_message: 'the GPU half needs CUDA 12.8 or newer')
  have_cuda = false
endif
if not have_cuda
  cuda_archs = []
  cuda_args = []
  runtime_dep = declare_dependency()
  subdir_done()
endif

cuda_archs = get_option('gpu_archs')
nvidia_smi = find_program('nvidia-smi', required: false)
if cuda_archs.length() == 0 and nvidia_smi.found()
  query = run_command(nvidia_smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
  foreach found : query.returncode() == 0 ? query.stdout().split() : []
    arch = found.replace('.', '')
    # An old card may drive the display beside a good one. The driver may also answer "[N/A]".
    if found.contains('.') and found.version_compare('>=7.5') and arch not in cuda_archs
      cuda_archs += arch
    endif
  endforeach
endif
if cuda_archs.length() == 0
  cuda_archs = ['90']
endif

cuda_args = ['--expt-relaxed-constexpr', '-lineinfo', '-Xcompiler=-Wno-missing-field-initializers']
foreach arch : cuda_archs
  if arch.to_int() < 75
    error('the kernels need sm_75 or newer, not sm_@0@; -Dcuda=disabled builds the rest'.format(arch))
  endif
  # The PTX lets a newer card run the binary.
  cuda_args += '-gencode=arch=compute_@0@,code=[sm_@0@,compute_@0@]'.format(arch)
endforeach
add_project_arguments(cuda_args, language: 'cuda')

# Linked statically, the runtime loads the driver on first use, so the binary starts without one.
cudart_dep = dependency('cuda', modules: ['cudart_static'], include_type: 'system')

# For programs that link the toolkit's shared libraries, which the loader may not know of.
# NVRTC opens its builtins by name, and only the older kind of search path reaches that far.
toolkit = fs.parent(fs.parent(find_program('nvcc').full_path()))
toolkit_path_dep = declare_dependency(link_args: '-Wl,--disable-new-dtags,-rpath,' + toolkit / 'lib64')

# The harness and its modules share one runtime, so that each sees the errors of the others' launches.
runtime_dep = declare_dependency(
  dependencies: [dependency('cuda', modules: ['cudart'], include_type: 'system'), toolkit_path_dep])
toolkit_headers_dep = cudart_dep.partial_dependency(compile_args: true, includes: true)

gpu_sources = {}
gpu_deps = {}
gpu_texts = []  # Compiled at run time.
foreach name : workloads
  sources = []
  deps = []
  subdir(name.underscorify())
  gpu_sources += {name: sources}
  gpu_deps += {name: deps}
endforeach

all_libs = []
all_deps = []
foreach name : workloads
  sources = gpu_sources[name]
  if name == 'jit'
    sources += custom_target(
      input: gpu_texts,
      output: 'device_texts.cpp',
      command: [python, files('../scripts/embed.py'), 'gpu/jit', '@OUTPUT@', '@INPUT@'],
    )
  endif
  deps = gpu_deps[name]
  lib = static_library(name, sources, include_directories: root,
                       dependencies: [toolkit_headers_dep, deps])
  all_libs += lib
  all_deps += deps
  foreach base : builds_on.get(name, [])
    deps += gpu_parts[base]
  endforeach
  gpu_parts += {name: declare_dependency(link_with: lib, dependencies: deps)}
endforeach

gpu_lib = library('reprise_gpu', link_whole: all_libs, dependencies: all_deps,
                  install: not meson.is_subproject())
gpu_dep = declare_dependency(link_with: gpu_lib, include_directories: root,
                             dependencies: [cudart_dep, all_deps])
