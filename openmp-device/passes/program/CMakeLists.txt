offload_add_layer(OffloadProgramPasses
  SOURCES
    Calls.cpp
    Constructors.cpp
    Exports.cpp
    Flatten.cpp
    Fortran.cpp
    Library.cpp
    Linking.cpp
    OffloadEntries.cpp
    Printf.cpp
    SharedVariables.cpp
    Symbols.cpp
    VirtualCalls.cpp
  PUBLIC OffloadLinkCommon)
