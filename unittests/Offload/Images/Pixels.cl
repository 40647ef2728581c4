// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

kernel void sample(read_only image1d_t In, sampler_t How, float At,
                   global float4 *Out) {
  *Out = read_imagef(In, How, At);
}

kernel void peek(read_only image2d_t In, sampler_t How, global int *Out) {
  *Out = read_imagei(In, How, (int2)9).x;
}

kernel void readWords(read_only image1d_t In, global int4 *Out) {
  *Out = read_imagei(In, 0);
}

kernel void readLayer(read_only image2d_array_t In, global int4 *Out) {
  *Out = read_imagei(In, (int4)0);
}

kernel void negate(read_only image2d_t In, write_only image3d_t Out) {
  int2 At = (int2)(get_global_id(0), get_global_id(1));
  write_imagei(Out, (int4)(At, 1, 0), -read_imagei(In, At));
}

kernel void describe(read_only image1d_t In, global int *Out) {
  *Out = get_image_channel_data_type(In) == CLK_SIGNED_INT32;
}

kernel void plain(global int *Out) { *Out = 7; }
