offload_add_layer(OffloadTracing
  SOURCES
    Calls.cpp
    Digest.cpp
    Recorder.cpp
    Summary.cpp
    Timeline.cpp
    Writer.cpp
  PUBLIC OffloadAPITable PluginCommon)
