// An initial value that holds an address is a specialization constant. Only
// newer versions of spirv-val check that.
//
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: %{clang} -O2 %s -o %t -Xoffload-linker --save-spirv=%t
// RUN: spirv-dis --raw-id %t.0.spv | FileCheck %s
// CHECK: [[ADDRESS:%[0-9]+]] = OpSpecConstantOp {{.*}} PtrCastToGeneric
// CHECK-NOT: OpConstantComposite {{.*}}[[ADDRESS]]{{ |$}}
// CHECK: OpSpecConstantComposite {{.*}}[[ADDRESS]]{{ |$}}

#pragma omp declare target
int Target = 5;
struct Pair {
  int Number, *Address;
} Holder = {2, &Target};
#pragma omp end declare target

int main(void) {
  int Sum = 0;
#pragma omp target map(Sum)
  Sum = Holder.Number + *Holder.Address;
  return Sum != 7;
}
