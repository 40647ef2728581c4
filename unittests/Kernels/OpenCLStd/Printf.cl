// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma clang diagnostic ignored "-Wformat"

kernel void formats(global char *text, global int *returned, float x) {
  *returned = printf("plain 100%%\n");
  printf("%d %u %o %x %#X %c\n", -1, -1, 15, 255, 255, 'x');
  printf("%hhd %hhu %hi %hu %ld %lx\n", 255, -1, 65534, -2, -5000000000L, -1L);
  printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%5.3d] [%*d]\n", 42, 42, 42, 42, 42,
         42, 5, 42);
  printf("%f %.2e %.1E %g %a %f\n", x, x, x, x, x, x / 0);
  printf("[%s] [%s] [%.2s] [%6s] [%s] [%s]\n", "literal", text, text, text,
         text + 4, (global char *)0);
  printf("%v3hld %.1v4hlf %#v2hhx %v2ld %v2lg %v2hg\n", (int3)(1, -2, 3),
         x * (float4)(1, 2, 3, 4), (uchar2)(1, 255), (long2)(-1, 2),
         (double2)(0.25, 0.5), (half2)(x, -2));
  printf("%p\n", (global void *)0x1234);
  printf("%n %d\n", returned);
}

kernel void flood(global int *printed) {
  if (printf("a line that %s work items print at once\n", "many") == 0)
    atomic_inc(printed);
}
