# A module for each workload, so that a function loads only its own libraries.
call_dep = declare_dependency(
  compile_args: have_cuda ? ['-DREPRISE_HAS_CUDA'] : [],
  dependencies: [nanobind_dep, core_dep],
  link_with: static_library('call', 'call.cpp', 'operand.cpp', 'watch.cpp',
                            have_cuda ? 'queue.cpp' : 'no_cuda.cpp',
                            dependencies: [nanobind_dep, core_dep], gnu_symbol_visibility: 'hidden',
                            override_options: in_batches + ['optimization=2']),
)
python_parts += py.extension_module('device', 'device.cpp', dependencies: call_dep, kwargs: as_extension)

layouts = []
if have_cuda
  layouts = static_library('layouts', 'layouts.cu', include_directories: root,
                           dependencies: toolkit_headers_dep)
endif
foreach name, workload : {'reduce': 'reduce', 'svd': 'svd', 'rng': 'rng', 'labels': 'cluster'}
  if workload in workloads
    # An adapter loads its peers' libraries, so it is linked only where its code is called.
    code = name == 'rng' ? adapters[name] : [reference_parts[workload], gpu_parts.get(workload, [])]
    python_parts += py.extension_module(name, name + '.cpp', dependencies: [call_dep, code],
                                        link_with: layouts, kwargs: as_extension)
  endif
endforeach

if 'xray' in workloads
  python_parts += py.extension_module('xray', 'xray.cpp', 'xray_meshes.cpp', 'xray_scan.cpp',
                                      dependencies: [call_dep, adapters['xray']], kwargs: as_extension)
endif

# It loads any workload's module, so one serves all the simulations.
python_parts += py.extension_module('simulation', 'direct_rig.cpp', 'simulate.cpp', 'simulation.cpp',
                                    dependencies: [call_dep, runner_dep], kwargs: as_extension)
if 'jit' in workloads
  python_parts += py.extension_module('jit', 'jit.cpp', 'jit_shortcut.cpp',
                                      dependencies: [call_dep, adapters['jit']], kwargs: as_extension)
endif
if 'migrate' in workloads
  python_parts += py.extension_module('migrate', 'migrate.cpp', kwargs: as_extension,
                                      dependencies: [call_dep, gpu_parts.get('migrate', [])])
endif
