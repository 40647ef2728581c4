//===- NBody.cpp - Gravity between all pairs, with OpenMP -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Leapfrog steps in single precision, which every device has. The host checks
// the forces on some bodies, and that energy is conserved.
//   clang++-22 --config=build/share/level-zero.cfg -O2 NBody.cpp -o nbody
//
//===----------------------------------------------------------------------===//

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <omp.h>
#include <random>
#include <vector>

namespace {

constexpr int Count = 4096, Steps = 10;
constexpr float Mass = 1.0f / Count, Softening = 0.01f, TimeStep = 0.01f;

struct Vector {
  Vector operator+(Vector B) const { return {X + B.X, Y + B.Y, Z + B.Z}; }
  Vector operator-(Vector B) const { return {X - B.X, Y - B.Y, Z - B.Z}; }
  Vector operator*(float S) const { return {X * S, Y * S, Z * S}; }
  float square() const { return X * X + Y * Y + Z * Z; }

  float X, Y, Z;
};

struct Body {
  Vector Position, Velocity, Acceleration;
};

float inverseDistance(Vector Between) {
  return 1 / std::sqrt(Between.square() + Softening);
}

Vector getAcceleration(const Body *Bodies, Vector At) {
  Vector Sum{};
  for (int J = 0; J < Count; ++J) {
    Vector Between = Bodies[J].Position - At;
    float Inverse = inverseDistance(Between);
    Sum = Sum + Between * (Mass * Inverse * Inverse * Inverse);
  }
  return Sum;
}

/// Computes the forces, and lets them act for \p Time.
void kick(Body *Bodies, float Time) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I) {
    Bodies[I].Acceleration = getAcceleration(Bodies, Bodies[I].Position);
    Bodies[I].Velocity = Bodies[I].Velocity + Bodies[I].Acceleration * Time;
  }
}

void drift(Body *Bodies) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Bodies[I].Position = Bodies[I].Position + Bodies[I].Velocity * TimeStep;
}

struct Energy {
  double Kinetic = 0, Potential = 0;
};

Energy getEnergy(const std::vector<Body> &Bodies) {
  Energy Sum;
  for (int I = 0; I < Count; ++I) {
    Sum.Kinetic += Mass * Bodies[I].Velocity.square() / 2;
    for (int J = 0; J < I; ++J)
      Sum.Potential -= Mass * Mass *
                       inverseDistance(Bodies[I].Position - Bodies[J].Position);
  }
  return Sum;
}

void require(bool Holds, const char *Failure) {
  if (Holds)
    return;
  std::fprintf(stderr, "error: %s\n", Failure);
  std::exit(EXIT_FAILURE);
}

} // namespace

int main() {
  bool OnHost = true;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  require(!OnHost, "target regions do not run on a device");

  // A cloud at rest, which begins to collapse.
  std::mt19937 Random(std::random_device{}());
  std::uniform_real_distribution<float> Place(-1, 1);
  std::vector<Body> Bodies(Count);
  for (Body &Next : Bodies)
    Next.Position = {Place(Random), Place(Random), Place(Random)};
  Energy Before = getEnergy(Bodies);

  Body *Data = Bodies.data();
  double Start = omp_get_wtime();
#pragma omp target data map(Data[0 : Count])
  for (int Step = 0; Step <= Steps; ++Step) {
    if (Step > 0)
      drift(Data);
    kick(Data, Step % Steps == 0 ? TimeStep / 2 : TimeStep);
  }
  double Seconds = omp_get_wtime() - Start;

  for (int I = 0; I < Count; I += 63) {
    Vector Wanted = getAcceleration(Data, Bodies[I].Position);
    require((Bodies[I].Acceleration - Wanted).square() < 1e-8f,
            "a force is wrong");
  }
  Energy After = getEnergy(Bodies);
  require(std::abs(After.Kinetic + After.Potential - Before.Potential) <
              After.Kinetic / 100,
          "energy is not conserved");
  std::printf("N-body with %d bodies, on device %d: correct, %.2f billion "
              "interactions/s\n",
              Count, omp_get_default_device(),
              1e-9 * Count * Count * (Steps + 1) / Seconds);
}
