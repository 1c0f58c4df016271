image_parameters_dep = declare_dependency(sources: files('common/images.cpp'), dependencies: images_dep)

modules = []
adapters = {}  # By workload, for the tools and tests that use one's code.
foreach name : workloads
  sources = []
  gpu_sources = []  # Built only with CUDA, as are the next two.
  kernels = []
  gpu_deps = []
  deps = []
  loads = []  # Modules that are built with it.
  subdir(name.underscorify())

  libraries = [formats_dep, reference_parts[name], gpu_parts.get(name, [])]
  if have_cuda and kernels.length() > 0
    kernels = static_library(name + '_peers', kernels, dependencies: libraries)
  endif
  module = shared_library(
    name,
    sources,
    have_cuda ? gpu_sources : [],
    link_with: have_cuda ? kernels : [],
    dependencies: [libraries, deps, have_cuda ? gpu_deps : []],
    override_options: in_batches,
    link_args: private_link_args,
    link_depends: loads,
    link_language: 'cpp',
    name_prefix: '',
    install: true,
    install_dir: parts_dir,
    install_rpath: part_rpath,
  )
  modules += module
  adapters += {name: declare_dependency(link_with: module, dependencies: libraries)}
endforeach
