# Named passes and their runner, for whatever generates code. The runtime does
# not link this library, because it needs the shared LLVM.
offload_add_layer(OffloadPassSupport SOURCES IRDumper.cpp PassRunner.cpp
  PUBLIC deps::LLVMShared)

# OffloadSupport is named by its file, because its target would bring a second,
# static copy of LLVM's Support library into the link.
target_link_libraries(OffloadPassSupport PRIVATE
  OffloadSupportHeaders $<TARGET_FILE:OffloadSupport>)
add_dependencies(OffloadPassSupport OffloadSupport)
