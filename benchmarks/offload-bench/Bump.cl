// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// For one work item. It uses no built-in, so it builds for NVPTX as it is.
kernel void bump(global long *Total, long Step, long Times) {
  *Total += Step * Times;
}
