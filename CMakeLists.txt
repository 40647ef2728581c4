cmake_minimum_required(VERSION 3.25)
project(LevelZeroOffload VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

option(OFFLOAD_WERROR "Treat warnings as errors" OFF)
option(OFFLOAD_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(OffloadTargets)

# Descriptors are written {.stype = ...}, which leaves the rest zero.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${OFFLOAD_WERROR}>:-Werror> -ffunction-sections -fdata-sections)

add_subdirectory(support)
add_subdirectory(driver)
add_subdirectory(include)
add_subdirectory(plugins-nextgen)
add_subdirectory(liboffload)
add_subdirectory(libomptarget)
add_subdirectory(adapters/ur)
add_subdirectory(tools)
add_subdirectory(examples)
add_subdirectory(benchmarks)

if(OFFLOAD_BUILD_TESTS)
  add_subdirectory(unittests)
endif()
