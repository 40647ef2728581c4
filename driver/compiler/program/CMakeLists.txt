# Makes programs from SPIR-V, describes them, and links them to each other.
offload_add_layer(ZePortablePrograms
  SOURCES Link.cpp Options.cpp Reflection.cpp Translate.cpp
  PUBLIC ZePortableIR
  PRIVATE ZePortableReader)
