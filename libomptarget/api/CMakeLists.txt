# The functions that the library exports.
add_library(omptarget SHARED
  BlockCopy.cpp CompilerAPI.cpp InteropAPI.cpp UserAPI.cpp)
target_link_libraries(omptarget PRIVATE OmpTargetRegistry)
set_target_properties(omptarget PROPERTIES SOVERSION 22.1)
offload_export_only(omptarget exports.map)
offload_optimize_across_layers(omptarget)
# libomp keeps pointers to our functions.
target_link_options(omptarget PRIVATE LINKER:-z,nodelete)
