add_executable(offload-run Devices.cpp Libraries.cpp Main.cpp Ranks.cpp Simulator.cpp
  TraceFile.cpp)
add_dependencies(offload-run offload-simulator offload-relaunch)
target_link_libraries(offload-run
  PRIVATE LLVMOffload OffloadSupport SimulatorParts deps::LLVMObject)
target_compile_definitions(offload-run
  PRIVATE OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_options(offload-run PRIVATE LINKER:--gc-sections LINKER:--as-needed)
# A DT_RPATH, so that it starts where LD_LIBRARY_PATH leads to LLVM's liboffload.
target_link_options(offload-run PRIVATE LINKER:--disable-new-dtags)
