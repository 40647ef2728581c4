add_subdirectory(lowering)

offload_add_layer(OffloadDevicePasses
  SOURCES Calls.cpp ControlFlow.cpp Doubles.cpp Flatten.cpp Integers.cpp
    Intrinsics.cpp Library.cpp Memory.cpp Printf.cpp SharedVariables.cpp Symbols.cpp
  PUBLIC OffloadDeviceLowering)
