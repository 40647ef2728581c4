# What the driver library links to reach the compiler and to read its output.
add_library(ZePortableCompilerClient STATIC client/Loader.cpp)
target_include_directories(ZePortableCompilerClient PUBLIC include)
target_link_libraries(ZePortableCompilerClient
  PUBLIC deps::LLVMSupport PRIVATE ${CMAKE_DL_LIBS})

# Back ends add their code generators to this with target_sources().
add_library(ze_portable_compiler SHARED
  Guard.cpp
  Passes.cpp
  Primitives.cpp)
target_include_directories(ze_portable_compiler PUBLIC include)
target_link_libraries(ze_portable_compiler
  PRIVATE deps::LLVMShared deps::SPIRVTools)
offload_export_only(ze_portable_compiler exports.map)
