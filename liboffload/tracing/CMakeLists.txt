offload_add_layer(OffloadTracing
  SOURCES
    Calls.cpp
    RecordProcessor.cpp
    Summary.cpp
    TraceFile.cpp
    Tracer.cpp
    WriterThread.cpp
  PUBLIC OffloadAPITable PluginCommon)
