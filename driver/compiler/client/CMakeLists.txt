# What the driver links to call the compiler, and to format what kernels print.
offload_add_layer(ZePortableCompilerClient
  SOURCES CompilerClient.cpp CompilerProcess.cpp Printf.cpp
  PUBLIC ZePortableCompilerInterface OffloadSupport
  PRIVATE deps::LLVMObject ${CMAKE_DL_LIBS})
