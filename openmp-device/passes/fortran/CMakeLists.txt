# The passes that offload-fc runs on flang's IR, before it writes an object.
offload_add_layer(OffloadFortranPasses
  SOURCES
    Complex.cpp
    FortranPasses.cpp
    HostTeams.cpp
    Loops.cpp
    Names.cpp
    Outlined.cpp
    Reductions.cpp
    Retarget.cpp
    RuntimeCalls.cpp
    Subscripts.cpp
  PUBLIC OffloadPassSupport
  PRIVATE OffloadLinkCommon)
