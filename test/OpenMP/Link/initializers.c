// An initial value that holds an address is a specialization constant. Only
// newer versions of spirv-val check that.
//
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: %{clang} -O2 %s -o %t -Xoffload-linker --save-spirv=%t
// RUN: spirv-dis --raw-id %t.0.spv | FileCheck %s
// CHECK: [[ADDRESS:%[0-9]+]] = OpSpecConstantOp {{.*}} PtrCastToGeneric
// CHECK-NOT: OpConstantComposite {{.*}}[[ADDRESS]]{{ |$}}
// CHECK: OpSpecConstantComposite {{.*}}[[ADDRESS]]{{ |$}}

int main(int Count, char **Words) {
  int Sum = 0;
#pragma omp target map(Sum)
  {
    static const struct {
      int Number;
      const char *Name;
    } Table[] = {{1, "one"}, {2, "two"}};
    Sum = Table[Count].Number + Table[Count].Name[0];
  }
  return Sum != 2 + 't';
}
