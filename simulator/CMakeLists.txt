# Each folder uses only those after it: kernel-driver, commands, execution, common,
# parts.
add_library(SimulatorParts STATIC parts/Parts.cpp)
target_include_directories(SimulatorParts PUBLIC .)
target_link_libraries(SimulatorParts PUBLIC deps::LLVMSupport)

add_library(offload-simulator MODULE
  Interpose.cpp
  commands/Blitter.cpp
  commands/Registers.cpp
  commands/Streamer.cpp
  common/Memory.cpp
  common/Report.cpp
  common/Settings.cpp
  execution/Arithmetic.cpp
  execution/Decoder.cpp
  execution/Dispatch.cpp
  execution/Image.cpp
  execution/ImageMessages.cpp
  execution/LoadStore.cpp
  execution/Message.cpp
  execution/Parser.cpp
  execution/Thread.cpp
  kernel-driver/Buffers.cpp
  kernel-driver/DeviceFile.cpp
  kernel-driver/Gpu.cpp
  kernel-driver/HostFaults.cpp
  kernel-driver/Queries.cpp)
target_link_libraries(offload-simulator PRIVATE SimulatorParts OffloadSupport deps::LevelZero)
# The simulated integers wrap, and no one reads errno after a square root.
target_compile_options(offload-simulator PRIVATE -fwrapv -fno-math-errno)
offload_export_only(offload-simulator exports.map)
# The engines must never wait for the dynamic linker; see DeviceFile's constructor.
target_link_options(offload-simulator PRIVATE LINKER:-z,now)

add_library(offload-relaunch MODULE relaunch/Relaunch.cpp)
# Or its loops would become calls of string functions.
target_compile_options(offload-relaunch PRIVATE -fno-builtin)
target_link_options(offload-relaunch PRIVATE LINKER:-z,initfirst LINKER:--as-needed)
