offload_add_layer(OffloadLegalizePasses
  SOURCES
    Atomics.cpp
    ControlFlow.cpp
    Doubles.cpp
    Integers.cpp
    Intrinsics.cpp
    LongDoubles.cpp
    Memory.cpp
    Shapes.cpp
    Traps.cpp
    WideIntegers.cpp
  PUBLIC OffloadLinkCommon)
