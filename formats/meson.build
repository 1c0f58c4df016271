fmt_dep = dependency('fmt', version: '>=9', include_type: 'system')
tiff_dep = dependency('libtiff-4', version: '>=4.5', required: get_option('tiff'),
                      include_type: 'system')
jpeg_dep = dependency('libturbojpeg', version: '>=2', required: get_option('jpeg'),
                      include_type: 'system')

formats_sources = files(
  'containers.cpp',
  'decimal_marks.cpp',
  'fasta.cpp',
  'gzip_file.cpp',
  'images/array_image.cpp',
  'images/colour.cpp',
  'images/flat.cpp',
  'images/image_file.cpp',
  'images/meta_image.cpp',
  'images/slices.cpp',
  jpeg_dep.found() ? 'images/jpeg.cpp' : 'images/no_jpeg.cpp',
  tiff_dep.found() ? ['images/tiff.cpp', 'images/tiff_stack.cpp', 'images/tiff_writer.cpp']
                   : 'images/no_tiff.cpp',
  'line_filter.cpp',
  'matrix_market.cpp',
  'meshes/mesh_file.cpp',
  'meshes/ply.cpp',
  'meshes/polygons.cpp',
  'meshes/stl.cpp',
  'motif_file.cpp',
  'number_list.cpp',
  'printed.cpp',
  'table.cpp',
  'table_header.cpp',
  'text.cpp',
  'text_output.cpp',
  'units.cpp',
  'variable.cpp',
)
formats_deps = [
  eigen_dep,
  fmt_dep,
  tiff_dep,
  jpeg_dep,
  dependency('zlib', include_type: 'system'),
  dependency('libpng', version: '>=1.6', include_type: 'system'),
]
formats_args = []
foreach feature, parts : {'zip': ['libzip', 'npz.cpp'], 'hdf5': ['hdf5', 'hdf5.cpp'],
                          'netcdf': ['netcdf', 'netcdf.cpp'],
                          'obj': ['tinyobjloader_double', 'meshes/obj.cpp']}
  found = dependency(parts[0], method: 'pkg-config', required: get_option(feature), include_type: 'system')
  formats_args += '-DREPRISE_@0@=@1@'.format(feature.to_upper(), found.found())
  if found.found()
    formats_sources += files(parts[1])
    formats_deps += found
  endif
endforeach

formats_lib = static_library('reprise_formats', formats_sources, cpp_args: formats_args,
                             include_directories: root, dependencies: [reference_dep, formats_deps])
