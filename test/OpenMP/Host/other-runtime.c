// A program of ours does not run on the host because another runtime came first.
// RUN: %{clang} %s -o %t && %t
// RUN: offload-cc -fopenmp -Wl,--as-needed,--gc-sections %s -o %t.wrapped
// DEFINE: %{quiet} = env -u OMP_TARGET_OFFLOAD

// RUN: not %{quiet} LD_LIBRARY_PATH=%{llvm}/lib %t 2>&1 | FileCheck %s
// RUN: not %{quiet} LD_LIBRARY_PATH=%{llvm}/lib %t.wrapped 2>&1 | FileCheck %s
// RUN: not %{quiet} LD_PRELOAD=%{llvm}/lib/libomptarget.so %t 2>&1 | FileCheck %s
// CHECK: libomptarget.so{{.*}}: version `LEVEL_ZERO_OFFLOAD_1' not found

// Another release has another file name, and is loaded beside ours.
// RUN: rm -rf %t.dir && mkdir -p %t.dir/a:b/libexec/level-zero
// RUN: clang-22 -DOTHER -shared -fPIC %s -o %t.dir/libomptarget.so.19
// RUN: not %{quiet} LD_PRELOAD=%t.dir/libomptarget.so.19 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BESIDE
// BESIDE: cannot offload, because '{{.*}}libomptarget.so.19' was loaded before

// No run path can lead to a folder with a colon in its name.
// RUN: cp %{build}/libexec/level-zero/spirv-link %t.dir/a:b/libexec/level-zero
// RUN: not %t.dir/a:b/libexec/level-zero/spirv-link app.o -o %t.image 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COLON
// COLON: a run path ends at the ':' in '{{.*}}a:b

#ifdef OTHER

// As a runtime without a device, has the caller run each region itself.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
int __tgt_target_kernel(void) { return -1; }

#else

#include "../Mapping/Inputs/Expect.h"

int main(void) { expectOnDevice(); }

#endif
