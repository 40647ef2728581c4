// Each part fails once clang no longer needs one of our work-arounds.
//
// The link step takes the GPU of clang's --offload-arch from the name of its
// output file (tools/device-link/Main.cpp). It gets no option with that name,
// and the device code does not hold it either.
// RUN: %{clang} --offload-arch=pvc -v %s -o %t 2>&1 | FileCheck %s --check-prefix=LINK
// LINK: spirv-link" {{[^ ]+}}.o -o {{[^ ]+}}.spirv64.pvc{{[^ ]*}}.img{{$}}
// RUN: %{clang} --offload-arch=pvc --offload-device-only -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=CODE --implicit-check-not='"pvc"'
// CODE: spir_kernel
//
// level-zero.cfg asks for remarks, because clang otherwise passes the names of
// mapped variables to the runtime only under -g.
// DEFINE: %{host} = --offload-host-only -S -emit-llvm %s -o -
// RUN: %{clang} %{host} | grep ';Mapped;'
// RUN: sed '/-Rpass/d; s|<CFGDIR>|%{build}/share|g' %{build}/share/level-zero.cfg > %t.cfg
// RUN: clang-22 --config=%t.cfg %{host} \
// RUN:   | FileCheck %s --check-prefix=NAMELESS --implicit-check-not=';Mapped;'
// NAMELESS: __tgt_target_kernel

int main(void) {
  int Mapped = 1;
#pragma omp target map(Mapped)
  --Mapped;
  return Mapped;
}
