add_executable(offload-opt Main.cpp)
target_compile_definitions(offload-opt PRIVATE OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(offload-opt PRIVATE
  OffloadFortranPasses
  OffloadLinkPasses
  OffloadPassSupport
  ZePortableCPUCodeGen
  ZePortableCUDACodeGen
  ZePortablePrograms)
