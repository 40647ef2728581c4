// A device function that Fortran calls.
#pragma omp begin declare target
float twice(float X) { return 2 * X; }
#pragma omp end declare target
