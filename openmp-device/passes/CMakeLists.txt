add_subdirectory(openmp)

offload_add_layer(OffloadDevicePasses
  SOURCES program/Calls.cpp legalize/ControlFlow.cpp legalize/Doubles.cpp
    program/Flatten.cpp legalize/Integers.cpp legalize/Intrinsics.cpp
    program/Library.cpp legalize/Memory.cpp program/Printf.cpp
    program/SharedVariables.cpp program/Symbols.cpp
  PUBLIC OffloadDeviceLowering)
