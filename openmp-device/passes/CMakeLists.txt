# The groups of passes use common/, and know nothing of each other.
add_subdirectory(common)
add_subdirectory(fortran)
add_subdirectory(legalize)
add_subdirectory(openmp)
add_subdirectory(program)

offload_add_layer(OffloadLinkPasses SOURCES LinkPasses.cpp
  PUBLIC OffloadPassSupport OffloadProgramPasses
  PRIVATE OffloadLegalizePasses OffloadOpenMPPasses)
add_dependencies(OffloadLinkPasses OffloadDeviceRuntime)
