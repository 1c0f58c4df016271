# Defines reprise::core, reprise::reference and, if the GPU half was built, reprise::gpu. The
# pkg-config files beside this one know what they link.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)

get_filename_component(_reprise_folder "${CMAKE_CURRENT_LIST_DIR}/../../pkgconfig" ABSOLUTE)
set(_reprise_search "$ENV{PKG_CONFIG_PATH}")
set(ENV{PKG_CONFIG_PATH} "${_reprise_folder}:${_reprise_search}")
foreach(_reprise_part core reference gpu)
  if(NOT EXISTS "${_reprise_folder}/reprise-${_reprise_part}.pc")
    continue()
  endif()
  set(reprise_${_reprise_part}_FOUND TRUE)
  if(TARGET reprise::${_reprise_part})
    continue()
  endif()
  pkg_check_modules(_reprise_${_reprise_part} REQUIRED QUIET reprise-${_reprise_part})
  if(_reprise_part STREQUAL core)
    # By its path, so that CMake gives the user's program a search path to it.
    set(_reprise_core_LDFLAGS "${_reprise_core_LINK_LIBRARIES}")
  endif()
  add_library(reprise::${_reprise_part} INTERFACE IMPORTED)
  set_target_properties(reprise::${_reprise_part} PROPERTIES
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20;--expt-relaxed-constexpr>"
    INTERFACE_INCLUDE_DIRECTORIES "${_reprise_${_reprise_part}_INCLUDE_DIRS}"
    INTERFACE_LINK_LIBRARIES "${_reprise_${_reprise_part}_LDFLAGS}")
endforeach()
set(ENV{PKG_CONFIG_PATH} "${_reprise_search}")

foreach(_reprise_part IN LISTS reprise_FIND_COMPONENTS)
  if(reprise_FIND_REQUIRED_${_reprise_part} AND NOT reprise_${_reprise_part}_FOUND)
    set(reprise_FOUND FALSE)
    set(reprise_NOT_FOUND_MESSAGE "this reprise was built without ${_reprise_part}")
  endif()
endforeach()

# Builds NAME.so, a workload's module. A reference that is not optimised would flatter the GPU, so
# a project that names no build type gets the flags of a release.
function(reprise_add_workload name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_link_libraries(${name} PRIVATE reprise::core)
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O3>)
endfunction()
