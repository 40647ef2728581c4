//===- Constants.h - Polynomials and constants ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// fit_constants.py writes this file.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CUDA_MATH_CONSTANTS_H
#define ZEP_CUDA_MATH_CONSTANTS_H

#include "Arithmetic.h"

namespace zep::cuda::math {

template <typename T>
constexpr Pair<T> LnTwo =
    makePair<T>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
template <typename T>
constexpr Pair<T> LnTen =
    makePair<T>(0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53);
template <typename T>
constexpr Pair<T> Log2E =
    makePair<T>(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56);
template <typename T>
constexpr Pair<T> Log2Ten =
    makePair<T>(0x1.a934f0979a371p+1, 0x1.7f2495fb7fa6dp-53);
template <typename T>
constexpr Pair<T> Log10E =
    makePair<T>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);
template <typename T>
constexpr Pair<T> Log10Two =
    makePair<T>(0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59);
template <typename T>
constexpr Pair<T> Twelfth =
    makePair<T>(0x1.5555555555555p-4, 0x1.5555555555555p-58);

/// Three positive numbers whose sum is Pi / 2.
template <typename T> constexpr T HalfPiParts[3] = {};
template <>
inline constexpr float HalfPiParts<float>[3] = {0x1.921fb4p+0, 0x1.4442dp-24,
                                                0x1.846988p-48};
template <>
inline constexpr double HalfPiParts<double>[3] = {
    0x1.921fb54442d18p+0, 0x1.1a62633145c06p-54, 0x1.c1cd129024e08p-107};

/// The bits of 1 / (2 * Pi). The first word is the whole part.
constexpr uint64_t TurnsPerRadian[] = {
    0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770,
    0x36d8a5664f10e410, 0x7f9458eaf7aef158, 0x6dc91b8e909374b8,
    0x01924bba82746487, 0x3f877ac72c4a69cf, 0xba208d7d4baed121,
    0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
    0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d,
    0xd3d18fd9a797fa8b, 0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba,
    0x9afed7ec47e35742, 0x1580cc11bf1edaea};

/// exp(R) = 1 + R + R^2 * P(R), for |R| <= ln(2) / 2.
inline float expPolynomial(float X) {
  // The error is 2^-26.1.
  return horner(X, 0x1p-1, 0x1.5554acp-3, 0x1.5554fp-5, 0x1.122a2ap-7,
                0x1.6d4394p-10);
}
inline double expPolynomial(double X) {
  // The error is 2^-55.6.
  return horner(X, 0x1.0000000000005p-1, 0x1.5555555555559p-3,
                0x1.55555555520c5p-5, 0x1.111111110f63ep-7,
                0x1.6c16c17f49d97p-10, 0x1.a01a01b012868p-13,
                0x1.a019a64166d56p-16, 0x1.71ddf7de5c3ccp-19,
                0x1.28a2f979fd2cap-22, 0x1.af5f9166805e5p-26);
}

/// sinh(X) = X + X^3 * P(X^2), for |X| <= 1.
inline float sinhPolynomial(float X) {
  // The error is 2^-25.2.
  return horner(X, 0x1.55559cp-3, 0x1.10f6ap-7, 0x1.ab631p-13);
}
inline double sinhPolynomial(double X) {
  // The error is 2^-61.5.
  return horner(X, 0x1.5555555555556p-3, 0x1.111111111104p-7,
                0x1.a01a01a0318c3p-13, 0x1.71de3a4058655p-19,
                0x1.ae646b4b21f1bp-26, 0x1.6118e07ffded2p-33,
                0x1.b52e61175a1d4p-41);
}

/// tanh(X) = X + X^3 * P(X^2), for |X| <= 0.625.
inline float tanhPolynomial(float X) {
  // The error is 2^-27.7.
  return horner(X, -0x1.555532p-2, 0x1.110706p-3, -0x1.b838ecp-5, 0x1.52136ep-6,
                -0x1.759504p-8);
}
inline double tanhPolynomial(double X) {
  // The error is 2^-56.4.
  return horner(
      X, -0x1.55555555554fdp-2, 0x1.111111110ab4p-3, -0x1.ba1ba1b4f8c2fp-5,
      0x1.664f4778e3c42p-6, -0x1.226e15ffc5928p-7, 0x1.d6cf23128997fp-9,
      -0x1.7d6873eb07cfp-10, 0x1.3364ee377b468p-11, -0x1.df4c9458dd62ep-13,
      0x1.437d6850c3394p-14, -0x1.0d812c393a24ap-16);
}

/// ln((2 + U) / (2 - U)) = U + U^3 / 12 + U^5 * P(U^2), for |U| <= 0.344.
inline float logPolynomial(float X) {
  // The error is 2^-36.7.
  return horner(X, 0x1.999a04p-7, 0x1.245106p-9, 0x1.dfe41p-12);
}
inline double logPolynomial(double X) {
  // The error is 2^-66.1.
  return horner(X, 0x1.9999999999b56p-7, 0x1.2492492453b4ap-9,
                0x1.c71c7232e34b7p-12, 0x1.745ce812b79a2p-14,
                0x1.3b1f3dbe8ac45p-16, 0x1.0f789a0625f0ep-18,
                0x1.0e85bd17cab8dp-20);
}

/// sin(X) = X + X^3 * P(X^2), for |X| <= 0.79.
inline float sinPolynomial(float X) {
  // The error is 2^-27.8.
  return horner(X, -0x1.555544p-3, 0x1.1106d8p-7, -0x1.992518p-13);
}
inline double sinPolynomial(double X) {
  // The error is 2^-57.8.
  return horner(X, -0x1.5555555555547p-3, 0x1.111111110f5ddp-7,
                -0x1.a01a019bc1d77p-13, 0x1.71de353447da4p-19,
                -0x1.ae5e3220c0756p-26, 0x1.5d83fe84926b9p-33);
}

/// cos(X) = 1 + X^2 * P(X^2), for |X| <= 0.79.
inline float cosPolynomial(float X) {
  // The error is 2^-33.1.
  return horner(X, -0x1p-1, 0x1.55554ap-5, -0x1.6c0c22p-10, 0x1.99e4d6p-16);
}
inline double cosPolynomial(double X) {
  // The error is 2^-63.9.
  return horner(X, -0x1p-1, 0x1.555555555554ap-5, -0x1.6c16c16c14e22p-10,
                0x1.a01a019c612b8p-16, -0x1.27e4f7d14d7adp-22,
                0x1.1ee9c61f4c5d9p-29, -0x1.8f9b4ac971e37p-37);
}

/// tan(X) = X + X^3 * P(X^2), for |X| <= 0.79.
inline float tanPolynomial(float X) {
  // The error is 2^-25.3.
  return horner(X, 0x1.5554cap-2, 0x1.1131a2p-3, 0x1.b5107ap-5, 0x1.9393c8p-6,
                0x1.6f7eacp-9, 0x1.398d88p-7);
}
inline double tanPolynomial(double X) {
  // The error is 2^-55.6.
  return horner(
      X, 0x1.55555555554cfp-2, 0x1.111111111a5f2p-3, 0x1.ba1ba1b2da127p-5,
      0x1.664f49f11cd84p-6, 0x1.226e0a9199d13p-7, 0x1.d6da4636374fp-9,
      0x1.7d4e9832a95bbp-10, 0x1.386414c543488p-11, 0x1.cda75f9c4b248p-13,
      0x1.27e2c67062dddp-13, -0x1.12a55cbac688ap-15, 0x1.8f6919f2c082fp-14,
      -0x1.9254df981be77p-15, 0x1.6a5ae9d7dfdfcp-16);
}

/// asin(X) = X + X^3 * P(X^2), for |X| <= 0.5625.
inline float asinPolynomial(float X) {
  // The error is 2^-28.9.
  return horner(X, 0x1.555526p-3, 0x1.334914p-4, 0x1.6a5ed8p-5, 0x1.1675cep-5,
                0x1.bde13ep-8, 0x1.846a66p-5);
}
inline double asinPolynomial(double X) {
  // The error is 2^-57.7.
  return horner(X, 0x1.55555555554d9p-3, 0x1.333333334427cp-4,
                0x1.6db6db60b1d5ap-5, 0x1.f1c7218058b9p-6, 0x1.6e8b0e04bad3ep-6,
                0x1.1c59d30ab2339p-6, 0x1.c87c0b4b55859p-7, 0x1.849d33c89163p-7,
                0x1.fe3fa812dd247p-8, 0x1.1d1cdee73c0f2p-6,
                -0x1.5f48f3a9c32d2p-6, 0x1.17559ffc5e9b6p-4,
                -0x1.389f70416f031p-4, 0x1.e870214821c35p-5);
}

/// atan(X) = X + X^3 * P(X^2), for |X| <= 1.
inline float atanPolynomial(float X) {
  // The error is 2^-25.7.
  return horner(X, -0x1.5554d6p-2, 0x1.9977dep-3, -0x1.23022cp-3, 0x1.b49da6p-4,
                -0x1.34c87p-4, 0x1.60b174p-5, -0x1.0a9736p-6, 0x1.7bafep-9);
}
inline double atanPolynomial(double X) {
  // The error is 2^-57.5.
  return horner(
      X, -0x1.5555555555522p-2, 0x1.9999999995164p-3, -0x1.2492492371733p-3,
      0x1.c71c717cddaf8p-4, -0x1.745d117d84af6p-4, 0x1.3b13647ab07fcp-4,
      -0x1.110e4080760efp-4, 0x1.e1bae6ec3e99ep-5, -0x1.ae5b36241ef7bp-5,
      0x1.82d01d9146ac1p-5, -0x1.5988753a420fdp-5, 0x1.2bf74338df2d6p-5,
      -0x1.e94e0fe7be15fp-6, 0x1.676c587f5ad2fp-6, -0x1.c60bc9d0a1defp-7,
      0x1.d59962d2ad472p-8, -0x1.780ee16770454p-9, 0x1.b0f185fa67115p-11,
      -0x1.3c99bdf631f79p-13, 0x1.b7c55a6d9bcd4p-17);
}

/// erf(X) = X + X * P(X^2), for |X| <= 1.
inline float erfPolynomial(float X) {
  // The error is 2^-24.4.
  return horner(X, 0x1.06eba2p-3, -0x1.81267cp-2, 0x1.ce0a6ap-4, -0x1.b5b168p-6,
                0x1.4289b2p-8, -0x1.281aacp-11);
}
inline double erfPolynomial(double X) {
  // The error is 2^-55.9.
  return horner(
      X, 0x1.06eba8214db68p-3, -0x1.812746b0379b4p-2, 0x1.ce2f21a040a5ep-4,
      -0x1.b82ce311f49a9p-6, 0x1.565bccf8bd912p-8, -0x1.c02db035571f1p-11,
      0x1.f9a2ba5a675fap-14, -0x1.f4ca4de40ff53p-17, 0x1.b97ffcd589cc3p-20,
      -0x1.5c08c58c8dedp-23, 0x1.d7298f0290a9p-27, -0x1.abe1004c263f1p-31);
}

/// erfc(X) = 2^P(X), for 1 <= X <= 4, to a small absolute error.
inline float log2ErfcPolynomial(float X) {
  // The error is 2^-25.3.
  return horner(X, -0x1.f48218p-9, -0x1.9cbcbcp+0, -0x1.e358dap-1,
                -0x1.0628c6p-3, 0x1.5e1596p-6, -0x1.b4c4bcp-10);
}

/// erfc(X) = exp(-X^2) * P((X - 3) / (X + 3)) / (X + 3), for 0.5 <= X <= 28.
inline float erfcPolynomial(float X) {
  // The error is 2^-23.7.
  return horner(X, 0x1.12f21ep+0, -0x1.c44c36p-1, 0x1.2e329ap-1, -0x1.3deecep-2,
                0x1.e983ecp-4, -0x1.b5d618p-6, -0x1.329e7cp-10, 0x1.681b4p-9,
                -0x1.14a362p-11);
}
inline double erfcPolynomial(double X) {
  // The error is 2^-53.3.
  return horner(
      X, 0x1.12f21ddd9f5e2p+0, -0x1.c44c471baa377p-1, 0x1.2e326945de283p-1,
      -0x1.3deb21415dbdep-2, 0x1.e995f11b16eb7p-4, -0x1.b78993d6ca277p-6,
      -0x1.3dd3e6fd8e7fbp-10, 0x1.8dae3a2df9f1dp-9, -0x1.1f78e423a1c0ap-11,
      -0x1.2238fd9eb9ac4p-12, 0x1.c326030f75c28p-14, 0x1.fdfe6038dc036p-16,
      -0x1.252ace57b4d0cp-16, -0x1.3e99e099ccc08p-18, 0x1.749fb7586faadp-19,
      0x1.0a4d23e98357cp-20, -0x1.cb3f7c19a367fp-22, -0x1.d607d43c3ac85p-23,
      0x1.1b99fd6b3f8eap-24, 0x1.24122860eec63p-25, -0x1.607fa3513ed98p-27);
}

/// lgamma(2 + X) = X * P(X), for |X| <= 0.5.
inline float lgammaPolynomial(float X) {
  // The error is 2^-26.2.
  return horner(X, 0x1.b0ee6p-2, 0x1.4a34ccp-2, -0x1.13df9ep-4, 0x1.51347cp-6,
                -0x1.e464bp-8, 0x1.79938cp-9, -0x1.2fbf86p-10, 0x1.2902acp-11,
                -0x1.3cd3a4p-12);
}
inline double lgammaPolynomial(double X) {
  // The error is 2^-56.4.
  return horner(
      X, 0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa7p-2, -0x1.13e001a5575b3p-4,
      0x1.51322ac7d7c8p-6, -0x1.e404fc21a599p-8, 0x1.7add6eaea4ecfp-9,
      -0x1.38ac5c2157569p-10, 0x1.0b36af1b9a928p-11, -0x1.d3fd51dfe5d81p-13,
      0x1.a127e63a167ddp-14, -0x1.78dd932a3b085p-15, 0x1.5805dc3dd984fp-16,
      -0x1.3ccd166ae771dp-17, 0x1.2650625c4fa25p-18, -0x1.1104232488f4dp-19,
      0x1.ece3c11527a9bp-21, -0x1.e5442d38c4724p-22, 0x1.2d320fa41a656p-22,
      -0x1.f20277e1aac68p-24);
}

} // namespace zep::cuda::math

#endif
