zlib_dep = dependency('zlib', include_type: 'system')
formats_dep = declare_dependency(dependencies: core_dep, link_with: shared_library(
  'reprise_formats',
  'chart.cpp',
  'containers.cpp',
  'decimal_marks.cpp',
  'geometry_columns.cpp',
  'gzip_file.cpp',
  'heat_map.cpp',
  'key_file.cpp',
  'line_filter.cpp',
  'matrix_market.cpp',
  'number_list.cpp',
  'plot.cpp',
  'table.cpp',
  'table_header.cpp',
  'table_plots.cpp',
  'text.cpp',
  'text_output.cpp',
  'thermal_table.cpp',
  'units.cpp',
  'vtk.cpp',
  dependencies: [core_dep, zlib_dep],
  override_options: in_batches,
  link_args: '-Wl,-Bsymbolic-functions',
  link_language: 'cpp',
  install: true,
  install_dir: parts_dir,
  install_rpath: part_rpath,
))

# The rest are linked, or loaded, only by those who read them.
sources = files('archives/libraries.cpp')
deps = []
args = []
foreach feature, parts : {'zip': ['libzip', 'npz.cpp'], 'hdf5': ['hdf5', 'hdf5.cpp'],
                          'netcdf': ['netcdf', 'netcdf.cpp']}
  found = dependency(parts[0], method: 'pkg-config', required: get_option(feature), include_type: 'system')
  args += '-DREPRISE_@0@=@1@'.format(feature.to_upper(), found.found())
  sources += found.found() ? files('archives' / parts[1]) : []
  deps += found
endforeach
archives = shared_library('archives', sources, cpp_args: args, dependencies: [formats_dep, deps],
                          name_prefix: '', link_language: 'cpp', install: true,
                          install_dir: parts_dir, install_rpath: part_rpath)

tiff_dep = dependency('libtiff-4', version: '>=4.5', required: get_option('tiff'),
                      include_type: 'system')
jpeg_dep = dependency('libturbojpeg', version: '>=2', required: get_option('jpeg'),
                      include_type: 'system')
obj_dep = dependency('tinyobjloader_double', method: 'pkg-config', required: get_option('obj'),
                     include_type: 'system')
as_format = {'build_by_default': false, 'override_options': in_batches}

images_dep = declare_dependency(link_with: static_library(
  'images',
  'images/array_image.cpp',
  'images/colour.cpp',
  'images/flat.cpp',
  'images/image_file.cpp',
  'images/meta_image.cpp',
  'images/segmentation.cpp',
  'images/slices.cpp',
  jpeg_dep.found() ? 'images/jpeg.cpp' : 'images/no_jpeg.cpp',
  tiff_dep.found() ? ['images/tiff.cpp', 'images/tiff_stack.cpp', 'images/tiff_writer.cpp']
                   : 'images/no_tiff.cpp',
  dependencies: [formats_dep, tiff_dep, jpeg_dep, zlib_dep, png_dep],
  kwargs: as_format,
))
meshes_dep = declare_dependency(link_with: static_library(
  'meshes',
  'meshes/mesh_file.cpp',
  'meshes/ply.cpp',
  'meshes/polygons.cpp',
  'meshes/stl.cpp',
  obj_dep.found() ? 'meshes/obj.cpp' : [],
  cpp_args: '-DREPRISE_OBJ=@0@'.format(obj_dep.found()),
  dependencies: [formats_dep, eigen_dep, obj_dep],
  kwargs: as_format,
))
sequences_dep = declare_dependency(link_with: static_library(
  'sequences',
  'sequences/fasta.cpp',
  'sequences/hit_list.cpp',
  'sequences/logo.cpp',
  'sequences/motif_file.cpp',
  'sequences/spooled_fasta.cpp',
  'sequences/text_pieces.cpp',
  dependencies: [formats_dep, zlib_dep],
  kwargs: as_format,
))

xraylib_dep = dependency('libxrl', version: '>=4', required: get_option('xraylib'),
                         include_type: 'system')
materials_dep = declare_dependency(link_with: static_library(
  'materials',
  'materials/material.cpp',
  xraylib_dep.found() ? 'materials/xraylib.cpp' : 'materials/no_xraylib.cpp',
  dependencies: [formats_dep, xraylib_dep],
  kwargs: as_format,
))

lua_dep = dependency('lua5.4', 'lua', version: ['>=5.4', '<5.5'], required: get_option('lua'),
                     include_type: 'system')
scenes_dep = declare_dependency(link_with: static_library(
  'scenes',
  lua_dep.found() ? 'scenes/lua.cpp' : 'scenes/no_lua.cpp',
  custom_target(
    input: 'scenes/sandbox.lua',
    output: 'sandbox_files.cpp',
    command: [python, files('../scripts/embed.py'), 'formats/scenes', '@OUTPUT@', '@INPUT@'],
  ),
  dependencies: [formats_dep, lua_dep],
  kwargs: as_format,
))
