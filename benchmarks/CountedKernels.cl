// The twins of the kernels in CountedKernels.cpp, in plain OpenCL C.

kernel void triad(global float *A, global float *B, global float *C,
                  float Scalar, int Count) {
  int I = get_global_id(0);
  if (I < Count)
    A[I] = B[I] + Scalar * C[I];
}

kernel void reduction(global float *A, global float *B, global float *Result,
                      int Count) {
  float Sum = 0;
  for (int I = get_global_id(0); I < Count; I += get_global_size(0))
    Sum += A[I] * B[I];
  Sum = work_group_reduce_add(Sum);
  if (!get_local_id(0))
    atomic_fetch_add_explicit((global atomic_float *)Result, Sum,
                              memory_order_relaxed, memory_scope_device);
}

kernel void rows(global float *Y, global float *M, global float *X, int Rows,
                 int Columns) {
  for (int I = get_group_id(0); I < Rows; I += get_num_groups(0)) {
    float Scale = X[I];
    for (int J = get_local_id(0); J < Columns; J += get_local_size(0))
      Y[(long)I * Columns + J] = Scale * M[(long)I * Columns + J];
  }
}

kernel void matvec(global float *Y, global float *M, global float *X, int Rows,
                   int Columns) {
  for (int I = get_group_id(0); I < Rows; I += get_num_groups(0)) {
    float Sum = 0;
    for (int J = get_local_id(0); J < Columns; J += get_local_size(0))
      Sum += M[(long)I * Columns + J] * X[J];
    Sum = work_group_reduce_add(Sum);
    if (!get_local_id(0))
      Y[I] = Sum;
  }
}

kernel void stencil(global float *Out, global float *In, int N) {
  int I = get_global_id(1) + 1, J = get_global_id(0) + 1;
  if (I < N - 1 && J < N - 1)
    Out[I * N + J] = 0.25f * (In[(I - 1) * N + J] + In[(I + 1) * N + J] +
                              In[I * N + J - 1] + In[I * N + J + 1]);
}

kernel void histogram(global int *Bins, global int *Values, int Count) {
  int I = get_global_id(0);
  if (I < Count)
    atomic_inc(Bins + (Values[I] & 255));
}

kernel void tile(global float *Out, global float *In) {
  local float Tile[128];
  int I = get_local_id(0), First = get_group_id(0) * 128;
  Tile[I] = In[First + I];
  barrier(CLK_LOCAL_MEM_FENCE);
  float Sum = 0;
#pragma unroll
  for (int J = 0; J < 16; ++J)
    Sum += Tile[(I + J) & 127];
  Out[First + I] = Sum;
}
