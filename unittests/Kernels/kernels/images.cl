// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "common.cl"

// A colour is four words, of the kind that `Kind` names.
enum { Float, Signed, Unsigned };
#define READ(...)                                                              \
  (Kind == Float    ? as_int4(read_imagef(__VA_ARGS__))                        \
   : Kind == Signed ? read_imagei(__VA_ARGS__)                                 \
                    : as_int4(read_imageui(__VA_ARGS__)))

#define KERNELS(Shape, Lanes, Sizes)                                           \
  kernel void sample_##Shape(read_only image##Shape##_t In, sampler_t How,     \
                             int Kind, global float4 *At, global int4 *O) {    \
    O[I] = READ(In, How, At[I].Lanes);                                         \
  }                                                                            \
  kernel void read_##Shape(read_only image##Shape##_t In, int Kind,            \
                           global int4 *At, global int4 *O) {                  \
    O[I] = READ(In, At[I].Lanes);                                              \
    O[N] = (int4)(Sizes, get_image_channel_order(In));                         \
    O[N + 1] = get_image_channel_data_type(In) & 0xf;                          \
  }                                                                            \
  kernel void write_##Shape(write_only image##Shape##_t Out, int Kind,         \
                            global int4 *At, global int4 *C) {                 \
    if (Kind == Float)                                                         \
      write_imagef(Out, At[I].Lanes, as_float4(C[I]));                         \
    else if (Kind == Signed)                                                   \
      write_imagei(Out, At[I].Lanes, C[I]);                                    \
    else                                                                       \
      write_imageui(Out, At[I].Lanes, as_uint4(C[I]));                         \
  }

#define WIDTH get_image_width(In)
#define LAYERS (int)get_image_array_size(In)
KERNELS(1d, x, (int3)(WIDTH, 1, 1))
KERNELS(1d_array, xy, (int3)(WIDTH, LAYERS, 1))
KERNELS(2d, xy, (int3)(get_image_dim(In), 1))
KERNELS(2d_array, xyzw, (int3)(WIDTH, get_image_height(In), LAYERS))
KERNELS(3d, xyzw, get_image_dim(In).xyz)

constant sampler_t Tiled =
    CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

NOINLINE float sample_in_callee(read_only image2d_t In, sampler_t How,
                                float2 At) {
  return read_imagef(In, How, At).x;
}

kernel void other_forms(read_only image2d_t In, read_write image1d_t Both,
                        global float *O) {
  const sampler_t Edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  O[0] = sample_in_callee(In, Tiled, (float2)(1, 0.25f));
  O[1] = read_imagef(In, Edge, (int2)(7, -3)).x;
  O[2] = read_imageh(In, Edge, (float2)(0.5f, 1.5f)).x;
  write_imageh(Both, 1, read_imageh(Both, 0) * 3);
}

kernel void without_images(global int *O) { O[I] = 7; }
