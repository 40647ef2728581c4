# flang is looked for when offload-fc runs, so the build does not need it.
add_executable(offload-fc Compile.cpp Flang.cpp MPIModule.cpp Main.cpp
  ModuleFiles.cpp Request.cpp Session.cpp)
target_compile_definitions(offload-fc PRIVATE OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(offload-fc PRIVATE
  OffloadCompilerFlags OffloadFortranPasses OffloadHLFIR OffloadLinkPasses
  deps::ClangOptions)
add_dependencies(offload-fc offload-cc)
