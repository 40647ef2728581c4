offload_add_unittest(KernelTests
  BarrierTest.cpp
  CallTest.cpp
  CollectiveTest.cpp
  FeatureTest.cpp
  ImageTest.cpp
  MemoryTest.cpp
  StreamTest.cpp)
target_link_libraries(KernelTests PRIVATE DriverFixture)

# The reader must mend what plain clang writes, so OpenCLBuiltins.h is left out.
set(plain -DOFFLOAD_OPENCLBUILTINS_H)

foreach(name barriers calls collectives exporter faults features huge images
    importer memory pointing stream)
  foreach(level O0 O2)
    set(output ${OFFLOAD_UNITTEST_DIR}/kernels/${name}.${level}.spv)
    offload_add_spirv(KernelTests kernels/${name}.cl ${output} -${level} ${plain}
      -Xclang -cl-ext=+all -mllvm --spirv-ext=+SPV_INTEL_function_pointers)
  endforeach()
endforeach()

add_subdirectory(OpenCLStd)
add_subdirectory(Reader)
