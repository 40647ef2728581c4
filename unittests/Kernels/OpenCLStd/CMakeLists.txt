file(STRINGS ${SPIRV_HEADERS_DIR}/spirv/unified1/extinst.opencl.std.100.grammar.json
  names REGEX "\"opname\"")
list(TRANSFORM names REPLACE ".*:" "")
string(JOIN "\n" names ${names})
file(CONFIGURE OUTPUT Grammar.inc CONTENT "${names}\n")

offload_add_unittest(OpenCLStdTests
  FloatRows.cpp IntegerRows.cpp NVIDIAMathTest.cpp OpenCLStdTest.cpp VectorRows.cpp)
target_include_directories(OpenCLStdTests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(OpenCLStdTests PRIVATE SPIRVEvaluator ZePortableCUDAMath)
# The library is built like this for the GPU.
target_compile_options(OpenCLStdTests PRIVATE -ffp-contract=off)
offload_add_spirv(OpenCLStdTests Printf.cl
  ${OFFLOAD_UNITTEST_DIR}/kernels/OpenCLStd/Printf.spv -Xclang -cl-ext=+all
  -mllvm --spirv-ext=+SPV_EXT_relaxed_printf_string_address_space)
# It has its own versions of FloatRows.cpp's helpers.
set_property(SOURCE IntegerRows.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
