# Strict mode, and injected failures.
offload_add_layer(ZePortableValidation
  SOURCES
    Callers.cpp
    CommandChecks.cpp
    GuardedAllocator.cpp
    Hazards.cpp
    Injection.cpp
    IntelQuirks.cpp
    LazyEngine.cpp
    ObjectState.cpp
    PageProtection.cpp
    Report.cpp
    Schedules.cpp
    StrictMode.cpp
  PUBLIC ZePortableCore)
set_property(TARGET ZePortableValidation PROPERTY UNITY_BUILD_BATCH_SIZE 12)
