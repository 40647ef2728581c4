offload_add_unittest(CudaTests ClockTest.cpp LimitsTest.cpp PTXTest.cpp)
target_link_libraries(CudaTests PRIVATE DriverFixture
  ZePortableCUDA ZePortableBackend ${CMAKE_DL_LIBS})

offload_add_spirv(CudaTests ${PROJECT_SOURCE_DIR}/examples/MatrixProduct.cl
  ${OFFLOAD_UNITTEST_DIR}/cuda/MatrixProduct.spv)
foreach(level O0 O2)
  offload_add_spirv(CudaTests Limits.cl
    ${OFFLOAD_UNITTEST_DIR}/cuda/Limits-${level}.spv -${level})
endforeach()

find_package(CUDAToolkit 13 QUIET)
if(CUDAToolkit_FOUND)
  add_library(CudaDeclarations OBJECT Declarations.cpp)
  target_include_directories(CudaDeclarations PRIVATE
    ${PROJECT_SOURCE_DIR}/driver/cuda/runtime)
  target_link_libraries(CudaDeclarations PRIVATE ZePortableBackend CUDA::toolkit)
endif()
