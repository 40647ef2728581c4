add_library(SPIRVEvaluator STATIC Evaluator.cpp)
target_include_directories(SPIRVEvaluator PUBLIC .)
target_link_libraries(SPIRVEvaluator PUBLIC DriverFixture PRIVATE deps::SPIRVTools)

offload_add_unittest(ReaderTests
  ConversionTest.cpp InstructionTest.cpp KernelTest.cpp ModuleTest.cpp)
target_link_libraries(ReaderTests PRIVATE SPIRVEvaluator)

set(kernels ${OFFLOAD_UNITTEST_DIR}/kernels/Reader)
set(extensions ${plain} -Xclang -cl-ext=+all
  -mllvm --spirv-ext=+SPV_EXT_shader_atomic_float_add)
offload_add_spirv(ReaderTests Damaged.cl ${kernels}/Damaged.spv ${extensions})
foreach(part FIRST SECOND WRONG)
  offload_add_spirv(ReaderTests Linked.cl ${kernels}/Linked${part}.spv -D${part})
endforeach()
foreach(level O0 O2)
  offload_add_spirv(ReaderTests Groups.cl ${kernels}/Groups${level}.spv
    -${level} ${extensions})
  offload_add_spirv(ReaderTests Language.clcpp ${kernels}/Language${level}.spv
    -${level} -g -cl-std=CLC++2021 -Wno-pass-failed ${extensions})
endforeach()

add_custom_command(OUTPUT ${kernels}/OpenMP.spv
  COMMAND ${OFFLOAD_CLANG} -O1 -fopenmp -fopenmp-targets=spirv64-intel -nogpulib
    -mllvm -openmp-opt-disable --offload-device-only
    -x c -c ${CMAKE_CURRENT_SOURCE_DIR}/OpenMP.inc -o ${kernels}/OpenMP.spv
  DEPENDS OpenMP.inc VERBATIM)
target_sources(ReaderTests PRIVATE ${kernels}/OpenMP.spv)
