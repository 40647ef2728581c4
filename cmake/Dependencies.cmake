# One imported target per dependency, so that a folder names what it may use.

find_package(Threads REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
find_package(SPIRV-Tools REQUIRED CONFIG)
find_program(OFFLOAD_CLANG clang PATHS ${LLVM_TOOLS_BINARY_DIR}
  NO_DEFAULT_PATH REQUIRED)

add_library(deps::LLVMHeaders INTERFACE IMPORTED)
target_include_directories(deps::LLVMHeaders INTERFACE ${LLVM_INCLUDE_DIRS})

# The few parts that the runtime links statically, to start quickly.
add_library(deps::LLVMSupport INTERFACE IMPORTED)
target_link_libraries(deps::LLVMSupport INTERFACE deps::LLVMHeaders LLVMSupport)
add_library(deps::LLVMObject INTERFACE IMPORTED)
target_link_libraries(deps::LLVMObject INTERFACE deps::LLVMSupport LLVMObject)
add_library(deps::LLVMJITLink INTERFACE IMPORTED)
target_link_libraries(deps::LLVMJITLink INTERFACE deps::LLVMObject LLVMJITLink)

# All of LLVM, shared, for whatever generates code.
add_library(deps::LLVMShared INTERFACE IMPORTED)
target_link_libraries(deps::LLVMShared INTERFACE deps::LLVMHeaders LLVM)

find_path(CLANG_INCLUDE_DIR clang/Frontend/FrontendPluginRegistry.h
  PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
add_library(deps::ClangHeaders INTERFACE IMPORTED)
target_include_directories(deps::ClangHeaders INTERFACE ${CLANG_INCLUDE_DIR})
target_link_libraries(deps::ClangHeaders INTERFACE deps::LLVMHeaders)
# The table of clang's and flang's flags.
find_library(CLANG_OPTIONS_LIBRARY libclangOptions.a
  PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
add_library(deps::ClangOptions INTERFACE IMPORTED)
target_include_directories(deps::ClangOptions INTERFACE ${CLANG_INCLUDE_DIR})
target_link_libraries(deps::ClangOptions INTERFACE ${CLANG_OPTIONS_LIBRARY} deps::LLVMShared)

# Without unity batches, parsing these headers would be most of each file's time.
if(NOT CMAKE_UNITY_BUILD)
  function(offload_precompile dependency)
    list(TRANSFORM ARGN REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
    set_property(TARGET ${dependency} PROPERTY INTERFACE_PRECOMPILE_HEADERS ${ARGN})
  endfunction()
  offload_precompile(deps::LLVMHeaders condition_variable mutex thread
    llvm/ADT/DenseMap.h llvm/ADT/StringExtras.h llvm/Support/Error.h)
  offload_precompile(deps::LLVMShared llvm/IR/IRBuilder.h llvm/IR/Module.h
    llvm/IR/PassManager.h)
  offload_precompile(deps::ClangHeaders clang/AST/RecursiveASTVisitor.h
    clang/Frontend/CompilerInstance.h clang/Sema/Sema.h)
endif()

find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.hpp11 REQUIRED)
add_library(deps::SPIRVTools INTERFACE IMPORTED)
target_include_directories(deps::SPIRVTools INTERFACE ${SPIRV_HEADERS_DIR})
target_link_libraries(deps::SPIRVTools INTERFACE SPIRV-Tools-static)

find_path(OFFLOAD_API_DIR OffloadAPI.h
  HINTS ${LLVM_INSTALL_PREFIX}/include/offload REQUIRED)
add_library(deps::OffloadAPI INTERFACE IMPORTED)
target_include_directories(deps::OffloadAPI INTERFACE ${OFFLOAD_API_DIR})

# Headers only: nothing links the loader. ZE_HEADER_MINOR tells
# support/LevelZero.h which later declarations these headers lack.
find_path(LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h REQUIRED)
set(pattern "ZE_API_VERSION_CURRENT = ZE_MAKE_VERSION\\( *1, *([0-9]+)")
file(STRINGS ${LEVEL_ZERO_INCLUDE_DIR}/level_zero/ze_api.h line REGEX "${pattern}")
string(REGEX MATCH "${pattern}" line "${line}")
add_library(deps::LevelZero INTERFACE IMPORTED)
target_include_directories(deps::LevelZero INTERFACE ${LEVEL_ZERO_INCLUDE_DIR})
target_compile_definitions(deps::LevelZero INTERFACE
  ZE_HEADER_MINOR=${CMAKE_MATCH_1})
