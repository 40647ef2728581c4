// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

typedef struct {
  char C;
  long L;
  short S;
} Padded;
typedef struct __attribute__((packed)) {
  char C;
  int I;
} Packed;
typedef struct __attribute__((aligned(32))) {
  int I;
} Aligned;
typedef struct {
  short Values[3];
  Padded Inner;
} Nested;

kernel void narrow(char C, global long *Out, short S) {
  Out[0] = C;
  Out[1] = S;
}

kernel void mixed(int I, long L, global long *Out, float F) {
  Out[0] = I;
  Out[1] = L;
  Out[2] = F;
}

kernel void structs(char C, Packed P, Padded D, Aligned A, Nested N,
                    global long *Out) {
  Out[0] = C;
  Out[1] = P.C + P.I;
  Out[2] = D.C + D.L + D.S;
  Out[3] = A.I;
  Out[4] = N.Values[2] + N.Inner.S;
}

kernel void vectors(char C, int3 V, short2 W, constant int *In,
                    global long *Out) {
  Out[0] = C;
  Out[1] = V.x + V.z;
  Out[2] = W.y;
  Out[3] = *In;
}
