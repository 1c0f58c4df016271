// The steps of one interval. This is compiled at run time, after the user's field().

__device__ __forceinline__ auto exponential(const Field& a) {
#if LIE_TROTTER
  return lie_trotter(a);
#else
  if constexpr (terms == 3) {
    return rotation(a);
  } else {
    return series(a);
  }
#endif
}

using Group = decltype(exponential(Field{}));

struct Piece {
  double start;
  double terms[4];
};

class Sampler {
 public:
  __device__ Sampler(const SpinArguments& in, Integer member) : in_(in) {
#pragma unroll
    for (int i = 0; i < constants; ++i)
      scalars_[1 + waveforms + noises + i] = in.constants[member * constants + i];
#pragma unroll
    for (int i = 0; i < waveforms; ++i) cursors_[i] = first_piece(i);
  }

  // They are 0 until they are set.
  __device__ double* noise_values() { return scalars_ + 1 + waveforms; }

  // `steps` have passed since the start.
  __device__ __forceinline__ Field operator()(double steps) {
    scalars_[0] = fma(steps, in_.step, in_.start_time);
#pragma unroll
    for (int i = 0; i < waveforms; ++i) scalars_[1 + i] = waveform(i, scalars_[0]);
    double c[8];
    field(scalars_, c);
    return {{c[0], c[1]}, c[2], c[3], {c[4], c[5]}, {c[6], c[7]}};
  }

 private:
  __device__ Integer first_piece(int which) const {
    return which == 0 ? 0 : in_.waveform_ends[which - 1];
  }

  __device__ __forceinline__ double waveform(int which, double time) {
    const auto* pieces = static_cast<const Piece*>(in_.pieces);
    Integer& at = cursors_[which];
    Integer past = in_.waveform_ends[which];
    if (time < pieces[at].start || (at + 1 < past && time >= pieces[at + 1].start)) {
      for (at = first_piece(which); past - at > 1;) {
        const Integer middle = (at + past) / 2;
        if (pieces[middle].start <= time) {
          at = middle;
        } else {
          past = middle;
        }
      }
    }
    const Piece piece = pieces[at];
    const double x = time - piece.start;
    return fma(fma(fma(piece.terms[3], x, piece.terms[2]), x, piece.terms[1]), x, piece.terms[0]);
  }

  const SpinArguments& in_;
  double scalars_[1 + waveforms + noises + constants] = {};
  Integer cursors_[waveforms + 1];
};

// A member's edges, from a place on. See Edges in reference/spin/model.hpp.
class EdgeCursor {
 public:
  __device__ EdgeCursor(const SpinArguments& in, Integer member, double place) {
    if (!has_edges) return;
    const Integer list = in.shares_edges ? 0 : member;
    at_ = in.edges + (list == 0 ? 0 : in.edge_ends[list - 1]);
    past_ = in.edges + in.edge_ends[list];
    for (const double* high = past_; at_ < high;) {
      const double* middle = at_ + (high - at_) / 2;
      if (*middle < place) {
        at_ = middle + 1;
      } else {
        high = middle;
      }
    }
  }

  __device__ double next() const { return at_ < past_ ? *at_ : 1e300; }
  __device__ double take() { return *at_++; }

 private:
  const double* at_ = nullptr;
  const double* past_ = nullptr;
};

__device__ inline Field blend(double p, const Field& a, double q, const Field& b) {
  Field sum{p * a.j + q * b.j, p * a.z + q * b.z};
  if (terms > 3) sum.q = p * a.q + q * b.q;
  if (terms > 4) {
    sum.u = p * a.u + q * b.u;
    sum.v = p * a.v + q * b.v;
  }
  return sum;
}

struct NoNoise {
  __device__ void start_step(double* /*values*/) {}
};

// One thread's share of an interval. The last share also leaves the rotating frame.
template <class Noise = NoNoise>
__device__ __forceinline__ Group propagate_part(const SpinArguments& in, Integer member,
                                                Integer interval, int part, Noise&& noise = {}) {
  constexpr double spread = method == Method::cf4    ? 0.28867513459481287
                            : method == Method::heun ? 0.5
                                                     : 0;
  const double major = in.step * (method == Method::cf4 ? 0.25 + spread : 0.5);
  const double minor = in.step / 2 - major;
  const double origin = interval * in.interval_steps;
  const double steps = in.interval_steps;
  Sampler sampler(in, member);
  const double rate = is_rotating ? sampler(origin + steps / 2).z : 0;
  const auto sample = [&](double within) {
    Field seen = sampler(origin + within);
    if (!is_rotating) return seen;
    const Complex turn = phasor(-rate * (within * in.step));
    return Field{seen.j * turn, seen.z - rate, seen.q, seen.u * (turn * turn), seen.v * turn};
  };

  Group product = Group::identity();
  const auto stride = [&](double from, double length) {
    const Field early = sample(fma(0.5 - spread, length, from));
    if constexpr (method == Method::euler) {
      product =
          exponential(blend(in.step / 2 * length, early, in.step / 2 * length, early)) * product;
    } else {
      const Field late = sample(fma(0.5 + spread, length, from));
      product = exponential(blend(major * length, early, minor * length, late)) * product;
      product = exponential(blend(minor * length, early, major * length, late)) * product;
    }
  };
  const double begin = floor(steps * part / in.parts);
  const double end = floor(steps * (part + 1) / in.parts);
  EdgeCursor edges(in, member, origin + begin);
#pragma unroll 1
  for (double step = begin; step < end; ++step) {
    noise.start_step(sampler.noise_values());
    if constexpr (has_edges) {
      const int cuts = edges.next() - origin < step + 1 ? in.cuts : 1;
      for (double from = step; from < step + 1;) {
        const double to = edges.next() - origin < step + 1 ? edges.take() - origin : step + 1;
        const double length = (to - from) / cuts;
#pragma unroll 1
        for (int cut = 0; cut < cuts; ++cut) stride(fma(double(cut), length, from), length);
        from = to;
      }
    } else {
      stride(step, 1);
    }
  }
  if (!is_rotating || part != in.parts - 1) return product;
  const Rotor frame{phasor(-rate * (steps * in.step) / 2), {0, 0}};
  return [&]<class G>(const G& turned) {
    if constexpr (sizeof(G) == sizeof(Rotor)) {
      return frame * turned;
    } else {
      return frame.matrix() * turned;
    }
  }(product);
}

__device__ inline void store_state(const SpinArguments& in, const Group& propagator, void* states,
                                   Integer position) {
  const Matrix matrix = propagator.matrix();
#pragma unroll
  for (int row = 0; row < levels; ++row) {
    Complex sum{};
#pragma unroll
    for (int k = 0; k < levels; ++k)
      sum = multiply_add(matrix.at[row][k], static_cast<const Complex*>(in.start)[k], sum);
    static_cast<Complex*>(states)[position * levels + row] = sum;
  }
}
