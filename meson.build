project(
  'reprise',
  'cpp',
  version: '1.0.0',
  license: 'Apache-2.0',
  # Older versions miss the headers of .cu files, and would time a stale kernel.
  meson_version: '>=1.12.0',
  default_options: [
    'buildtype=release',
    'b_ndebug=if-release',  # Else the library's bounds checks would slow the references.
    'cpp_std=c++20',
    'cuda_std=c++20',
    'warning_level=2',
    'default_library=static',
    'libdir=lib',  # Meson may guess lib64, where Debian's CMake does not look.
    'pkgconfig.relocatable=true',
    'wrap_mode=nodownload',
  ],
)

# Each name is a folder in reference/, gpu/, harness/workloads/, tests/workloads/ and datasets/.
all_workloads = ['reduce', 'svd', 'tebd', 'trg', 'cluster', 'anneal', 'muca', 'rng', 'heat',
                 'lattice-gas', 'jit', 'spin', 'sde', 'gpe', 'xray', 'geodesic', 'motif', 'kernel-cost', 'migrate']

workloads = get_option('workloads').length() > 0 ? get_option('workloads') : all_workloads
foreach name : workloads
  if name not in all_workloads
    error('unknown workload "@0@"; choose from @1@'.format(name, ', '.join(all_workloads)))
  endif
endforeach
if ('tebd' in workloads or 'trg' in workloads) and 'svd' not in workloads
  workloads += 'svd'
endif
if ('spin' in workloads or 'sde' in workloads or 'kernel-cost' in workloads) and 'jit' not in workloads
  workloads += 'jit'
endif
if 'migrate' in workloads and 'anneal' not in workloads
  workloads += 'anneal'
endif

cpp = meson.get_compiler('cpp')
python = find_program('python3')
root = include_directories('.')
fs = import('fs')
prefix = get_option('prefix')
datasets_dir = get_option('datadir') / 'reprise/datasets'

# Designated initialisers leave defaulted members out on purpose.
add_project_arguments('-Wconversion', '-Wno-sign-conversion', '-Wno-missing-field-initializers',
                      language: 'cpp')
# GCC raises these falsely inside std::string, fmt and Boost once they are inlined.
if cpp.get_id() == 'gcc'
  add_project_arguments('-Wno-array-bounds', '-Wno-restrict', '-Wno-stringop-overflow', language: 'cpp')
endif

subdir('gpu')  # First, as it sets flags for the whole project.
subdir('reference')

meson.override_dependency('reprise-reference', reference_dep)
if have_cuda
  meson.override_dependency('reprise-gpu', declare_dependency(dependencies: [gpu_dep, reference_dep]))
endif
# Another project wants the libraries, and need not have what the harness depends on.
if meson.is_subproject()
  subdir_done()
endif

subdir('formats')
subdir('harness')

reprise = executable(
  'reprise',
  'harness/cli/main.cpp',
  dependencies: workloads_dep,
  link_language: 'cpp',
  install: true,
)

alias_target('programs', reprise, extra_programs)

subdir('packaging')
subdir('tests')

summary({
  'workloads': workloads,
  'GPU code': have_cuda ? 'sm_' + ', sm_'.join(cuda_archs) : 'not built',
})
