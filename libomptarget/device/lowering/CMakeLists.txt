add_library(OffloadDeviceLowering STATIC
  Directives.cpp Kernels.cpp Locals.cpp Loops.cpp Recursion.cpp Rendezvous.cpp
  SpinLoops.cpp TeamSizes.cpp ThreadState.cpp)
target_include_directories(OffloadDeviceLowering PUBLIC include PRIVATE ../include)
target_link_libraries(OffloadDeviceLowering PUBLIC deps::LLVMShared)
