# The device data environment and the rules of map clauses.
offload_add_layer(OmpTargetMapping
  SOURCES Attachment.cpp IteratedItems.cpp
    MapClauses.cpp MapList.cpp MappingAllocator.cpp
    MappingTable.cpp MemberPointers.cpp PointerAttacher.cpp
    PointerSearch.cpp RangeSet.cpp TransferPlan.cpp
  PUBLIC OmpTargetDiagnostics)
