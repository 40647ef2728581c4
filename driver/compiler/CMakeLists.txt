# Each layer uses only those before it. The driver links the first two. The
# others, and the code generators in cpu/codegen and cuda/codegen, need the shared
# LLVM and make up the program in server/.
add_subdirectory(interface)
add_subdirectory(client)
add_subdirectory(library)
add_subdirectory(ir)
add_subdirectory(reader)
add_subdirectory(program)
add_subdirectory(server)
