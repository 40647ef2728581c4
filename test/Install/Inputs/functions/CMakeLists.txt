cmake_minimum_required(VERSION 3.10)
project(Functions C CXX)

find_package(LevelZeroOffload REQUIRED)
find_package(LevelZeroOffload REQUIRED)

# Only the library has device code.
add_library(twice STATIC Twice.c)
offload_enable_openmp(twice)

add_executable(app Main.cpp)
target_link_libraries(app twice LevelZeroOffload::Offload -fsanitize=undefined)
offload_embed_spirv(app Kernel.clcpp Module -DFACTOR=3)
offload_embed(app note.txt Note)
install(TARGETS app DESTINATION bin)
