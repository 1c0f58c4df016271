// Propagators, which stay in registers, and three ways to make one: exp(-iA) for A with the given
// coefficients. This is compiled at run time, after the constants that solver.cpp writes.

struct alignas(16) Complex {
  double re, im;
};

__device__ inline Complex operator+(Complex a, Complex b) {
  return {a.re + b.re, a.im + b.im};
}
__device__ inline Complex operator*(double a, Complex b) {
  return {a * b.re, a * b.im};
}
__device__ inline Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
__device__ inline Complex conj(Complex a) {
  return {a.re, -a.im};
}
__device__ inline double norm(Complex a) {
  return a.re * a.re + a.im * a.im;
}
// a b + c, in four fused operations.
__device__ inline Complex multiply_add(Complex a, Complex b, Complex c) {
  return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
}
__device__ inline Complex phasor(double angle) {
  Complex z;
  sincos(angle, &z.im, &z.re);
  return z;
}

// The coefficients of Jx + i Jy, Jz, Q, U1 + i U2 and V1 + i V2.
struct Field {
  Complex j;
  double z, q;
  Complex u, v;
};

struct Matrix {
  Complex at[levels][levels];

  template <class Element>
  __device__ __forceinline__ static Matrix of(Element element) {
    Matrix made;
#pragma unroll
    for (int i = 0; i < levels * levels; ++i)
      made.at[i / levels][i % levels] = element(i / levels, i % levels);
    return made;
  }

  __device__ static Matrix identity() {
    return of([](int row, int column) { return Complex{row == column ? 1.0 : 0.0, 0}; });
  }

  __device__ Matrix matrix() const { return *this; }
};

__device__ __forceinline__ Matrix operator*(const Matrix& a, const Matrix& b) {
  return Matrix::of([&](int row, int column) {
    Complex sum = a.at[row][0] * b.at[0][column];
#pragma unroll
    for (int k = 1; k < levels; ++k) sum = multiply_add(a.at[row][k], b.at[k][column], sum);
    return sum;
  });
}

// With three terms the spin only turns, so four numbers do for either size: [[a, -b*], [b, a*]].
struct Rotor {
  Complex a, b;

  __device__ static Rotor identity() { return {{1, 0}, {0, 0}}; }

  // Spin-1's is the symmetric square of spin-1/2's.
  __device__ Matrix matrix() const {
    constexpr double root = 1.4142135623730951;
    const Complex half[2][2] = {{a, -1 * conj(b)}, {b, conj(a)}};
    const Complex one[3][3] = {{a * a, -root * (a * conj(b)), conj(b * b)},
                               {root * (a * b), {norm(a) - norm(b), 0}, -root * conj(a * b)},
                               {b * b, root * (conj(a) * b), conj(a * a)}};
    return Matrix::of([&](int row, int column) {
      return levels == 2 ? half[row % 2][column % 2] : one[row][column];
    });
  }
};

__device__ inline Rotor operator*(Rotor p, Rotor q) {
  return {multiply_add(-1 * conj(p.b), q.b, p.a * q.a), multiply_add(conj(p.a), q.b, p.b * q.a)};
}

// In the rotating frame the angle is small, and short series replace a root, a division and sincos.
__device__ inline Rotor rotation(const Field& a) {
  const double s = (norm(a.j) + a.z * a.z) / 4;
  double cosine;
  double scale;
  if (s < 0x1p-9) {
    cosine = 1 + s * (-1.0 / 2 + s * (1.0 / 24 + s * (-1.0 / 720 + s * (1.0 / 40320))));
    scale = 0.5 + s * (-0.5 / 6 + s * (0.5 / 120 + s * (-0.5 / 5040 + s * (0.5 / 362880))));
  } else {
    const Complex half = phasor(sqrt(s));
    cosine = half.re;
    scale = half.im / (2 * sqrt(s));
  }
  return {{cosine, -scale * a.z}, {scale * a.j.im, -scale * a.j.re}};
}

__device__ __forceinline__ Matrix hermitian(const Field& a) {
  constexpr double scale = levels == 2 ? 0.5 : 0.7071067811865476;
  const double third = a.q * (1.0 / 3);
  const double diagonal[] = {levels == 2 ? a.z / 2 : a.z + third,
                             levels == 2 ? -a.z / 2 : -2 * third, third - a.z};
  const Complex below[] = {scale * (a.j + a.v), a.u, scale * (a.j + -1 * a.v)};
  return Matrix::of([&](int row, int column) {
    if (row == column) return Complex{diagonal[row], 0};
    return row > column ? below[row + column - 1] : conj(below[row + column - 1]);
  });
}

// By Cayley and Hamilton, A^3 = c1 A + c0, so each power of a 3 x 3 matrix is three real numbers.
__device__ __forceinline__ Matrix series(const Field& field) {
  Matrix a = hermitian(field);
  double size = 0;
#pragma unroll
  for (int i = 0; i < levels * levels; ++i) size += norm(a.at[i / levels][i % levels]);
  int squarings = 0;
  if (size > 1.0 / 16) {
    squarings = min(ilogb(size), 120) / 2 + 3;
    a = Matrix::of([&](int row, int column) { return ldexp(1.0, -squarings) * a.at[row][column]; });
  }
  // Only half of the square is used, so only half is computed.
  const Matrix square = a * a;
  double c0 = 0;
  double c1 = 0;
#pragma unroll
  for (int row = 0; row < levels; ++row) {
    c1 += square.at[row][row].re / 2;
    c0 += square.at[row][row].re * a.at[row][row].re * (1.0 / 3);
#pragma unroll
    for (int column = 0; column < row; ++column)
      c0 += (square.at[row][column] * a.at[column][row]).re * (2.0 / 3);
  }

  double power[] = {0, 0, 1};
  Complex f[] = {{1, 0}, {0, -1}, {-0.5, 0}};
  double factor = -0.5;
#pragma unroll
  for (int k = 3; k <= 12; ++k) {
    if (k == 7 && size < 0x1p-14) break;
    const double top = power[2];
    power[2] = power[1];
    power[1] = power[0] + top * c1;
    power[0] = top * c0;
    factor /= k % 2 == 1 ? -k : k;  // Of (-i)^k / k!, less its i.
#pragma unroll
    for (int i = 0; i < 3; ++i) (k % 2 == 1 ? f[i].im : f[i].re) += factor * power[i];
  }

  Matrix result = Matrix::of([&](int row, int column) {
    if (row == column) return f[0] + a.at[row][row].re * f[1] + square.at[row][row].re * f[2];
    const Complex squared = row > column ? square.at[row][column] : conj(square.at[column][row]);
    return multiply_add(f[1], a.at[row][column], f[2] * squared);
  });
#pragma unroll 1
  for (int i = 0; i < squarings; ++i) result = result * result;
  return result;
}

// Of two matrices that are each kept as their difference from the identity, and so is this.
__device__ __forceinline__ Matrix residual_product(const Matrix& a, const Matrix& b) {
  return Matrix::of([&](int row, int column) {
    Complex sum = a.at[row][column] + b.at[row][column];
#pragma unroll
    for (int k = 0; k < levels; ++k) sum = multiply_add(a.at[row][k], b.at[k][column], sum);
    return sum;
  });
}

// For a field with one complex coefficient, whose matrix P has P^3 = r^2 P.
__device__ __forceinline__ Matrix residual_of(const Field& part) {
  const double r = sqrt(norm(part.j) + norm(part.u) + norm(part.v)) * (levels - 1) / 2;
  const Complex half = phasor(r / 2);
  const double ratio = r == 0 ? 0.5 : half.im / r;
  const Matrix p = hermitian(part);
  const Matrix square = p * p;
  return Matrix::of([&](int row, int column) {
    return multiply_add({0, -2 * ratio * half.re}, p.at[row][column],
                        -2 * ratio * ratio * square.at[row][column]);
  });
}

// The paper's: a symmetric product of the parts of A / 2^24, squared 24 times.
__device__ __forceinline__ Matrix lie_trotter(const Field& a) {
  constexpr int squarings = 24;
  constexpr double share = 1.0 / (1 << squarings);
  Matrix inner = residual_of({.j = share * a.j});
  if constexpr (terms == 8) {
    const Matrix u = residual_of({.u = share / 2 * a.u});
    inner = residual_product(residual_product(u, inner), u);
    const Matrix v = residual_of({.v = share / 2 * a.v});
    inner = residual_product(residual_product(v, inner), v);
  }
  const Matrix diagonal = hermitian({.z = share / 2 * a.z, .q = share / 2 * a.q});
  Complex halves[levels];
#pragma unroll
  for (int i = 0; i < levels; ++i) halves[i] = phasor(-diagonal.at[i][i].re);
  Matrix residual = Matrix::of([&](int row, int column) {
    const Complex turned = halves[row] * halves[column] * inner.at[row][column];
    return row == column ? multiply_add(halves[row], {0, 2 * halves[row].im}, turned) : turned;
  });
#pragma unroll 1
  for (int i = 0; i < squarings; ++i) residual = residual_product(residual, residual);
#pragma unroll
  for (int i = 0; i < levels; ++i) residual.at[i][i].re += 1;
  return residual;
}
