# The passes that offload-fc runs on flang's IR, before it writes an object.
offload_add_layer(OffloadFortranPasses
  SOURCES
    FortranPasses.cpp
    HostTeams.cpp
    Loops.cpp
    Names.cpp
    Outlined.cpp
    Retarget.cpp
    Subscripts.cpp
  PUBLIC OffloadPassSupport
  PRIVATE OffloadLinkCommon)
