# A project to copy: one program for each way to offload.
cmake_minimum_required(VERSION 3.25)
project(Starter C)

find_package(LevelZeroOffload 0.1 REQUIRED)

add_executable(saxpy Saxpy.c)
target_link_libraries(saxpy PRIVATE LevelZeroOffload::Offload)
offload_embed_spirv(saxpy Saxpy.cl SaxpyModule)

add_executable(sum Sum.c)
offload_enable_openmp(sum)
