# Stands in for find_package(LevelZeroOffload), which test/Install covers.
cmake_minimum_required(VERSION 3.25)
project(Mixed C Fortran)
include(${CMAKE_CURRENT_SOURCE_DIR}/../../../cmake/LevelZeroOffloadFunctions.cmake)
add_library(LevelZeroOffload::Offload INTERFACE IMPORTED)
set_property(TARGET LevelZeroOffload::Offload PROPERTY OFFLOAD_PREFIX ${OFFLOAD_BUILD})

add_library(field STATIC field.f90 twice.c)
offload_enable_openmp(field)
add_executable(app main.F)
target_compile_definitions(app PRIVATE GAIN=3.0)
target_link_libraries(app PRIVATE field)
offload_enable_openmp(app)
