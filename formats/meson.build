formats_sources = files('containers.cpp', 'line_filter.cpp', 'printed.cpp', 'text_output.cpp', 'variable.cpp')
formats_deps = []
formats_args = []
foreach feature, parts : {'zip': ['libzip', 'npz.cpp'], 'hdf5': ['hdf5', 'hdf5.cpp'],
                          'netcdf': ['netcdf', 'netcdf.cpp']}
  found = dependency(parts[0], method: 'pkg-config', required: get_option(feature), include_type: 'system')
  formats_args += '-DREPRISE_@0@=@1@'.format(feature.to_upper(), found.found())
  if found.found()
    formats_sources += files(parts[1])
    formats_deps += found
  endif
endforeach

formats_lib = static_library('reprise_formats', formats_sources, cpp_args: formats_args,
                             include_directories: root, dependencies: [reference_dep, formats_deps])
