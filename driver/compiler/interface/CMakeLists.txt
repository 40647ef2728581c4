# What the driver and the compiler's process share. One links LLVM statically and
# the other dynamically, so this layer names only LLVM's headers.
offload_add_layer(ZePortableCompilerInterface SOURCES Protocol.cpp
  PUBLIC deps::LLVMHeaders)
