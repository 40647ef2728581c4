// --offload-arch adds native code for each GPU, and keeps the SPIR-V.
//
// Each has one of these sections, by the age of ocloc.
// DEFINE: %{binaries} = grep -aoF -e 'Intel(R) OpenCL Device Binary' -e .ze_info
// RUN: offload-cc -O2 -fopenmp --offload-arch=pvc,tgllp %s -o %t
// RUN: %{run} %t
// RUN: %{binaries} %t | count 2
//
// Intel's driver of 2022 loads and launches it without an error. Its device
// copies and runs nothing, so the result and the size of teams are ignored.
// RUN: rm -rf %t.files && mkdir %t.files && cd %t.files
// RUN: %if intel-2022-driver %{ \
// RUN:   %{intel} ProductFamilyOverride=tgllp %t ignore 2>&1 \
// RUN:   | not grep -v 'asks for teams' %}
//
// RUN: %{clang} --offload-arch=pvc %s -o %t
// RUN: %{run} %t
// RUN: %{binaries} %t | count 1
//
// RUN: not %{clang} -Xoffload-linker --offload-arch=pdp11 %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: ocloc cannot build the device code for 'pdp11'

#include <omp.h>

int main(int Count, char **Words) {
  // Neither pointer lies in an allocation of the driver.
  int Values[4096] = {[4095] = 1}, *Base = Values, OnHost = 1;
#pragma omp target map(OnHost, Base[4095 : 1])
  OnHost = omp_is_initial_device() || !Base[4095] || !Words;
  return Count == 1 && OnHost;
}
