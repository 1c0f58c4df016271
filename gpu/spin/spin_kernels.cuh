// Every interval's propagator at once, and then a scan over them. This is compiled at run time,
// after the user's field().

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
      scalars_[1 + waveforms + i] = in.constants[member * constants + i];
#pragma unroll
    for (int i = 0; i < waveforms; ++i) cursors_[i] = first_piece(i);
  }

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
  double scalars_[1 + waveforms + constants];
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

// One thread's share of an interval. The last share also leaves the rotating frame.
__device__ __forceinline__ Group propagate_part(const SpinArguments& in, Integer member,
                                                Integer interval, int part) {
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

#if PAPER

extern "C" __global__ void propagate(const __grid_constant__ SpinArguments in) {
  const Integer i = Integer{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= in.members * in.intervals) return;
  static_cast<Matrix*>(in.propagators)[i] =
      propagate_part(in, i / in.intervals, i % in.intervals, 0).matrix();
}

#else

// That of the lane which is `distance` lower, or the identity if there is none in this `width`.
__device__ __forceinline__ Group from_below(Group own, int distance, int width = 32) {
  const Group identity = Group::identity();
  const bool has_none = threadIdx.x % width < distance;
  auto* numbers = reinterpret_cast<double*>(&own);
#pragma unroll
  for (int i = 0; i < sizeof(Group) / sizeof(double); ++i) {
    const double other = __shfl_up_sync(~0U, numbers[i], distance);
    numbers[i] = has_none ? reinterpret_cast<const double*>(&identity)[i] : other;
  }
  return own;
}

// The product over the block's earlier threads. Later factors stand on the left.
__device__ __forceinline__ Group product_before(Group own) {
  __shared__ Group of_warps[spin_threads / 32];
#pragma unroll 1
  for (int distance = 1; distance < 32; distance *= 2) own = own * from_below(own, distance);
  if (threadIdx.x % 32 == 31) of_warps[threadIdx.x / 32] = own;
  own = from_below(own, 1);
  __syncthreads();
#pragma unroll 1
  for (int warp = threadIdx.x / 32; warp-- > 0;) own = own * of_warps[warp];
  return own;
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

extern "C" __global__ void __launch_bounds__(spin_threads)
    propagate(const __grid_constant__ SpinArguments in) {
  const unsigned blocks = in.blocks;
  const int parts = in.parts;
  const Integer member = blockIdx.x / blocks;
  const Integer interval =
      Integer{blockIdx.x % blocks} * (spin_threads / parts) + threadIdx.x / parts;
  const int part = threadIdx.x % parts;
  Group own = Group::identity();
  if (interval < in.intervals) own = propagate_part(in, member, interval, part);
#pragma unroll 1
  for (int distance = 1; distance < parts; distance *= 2)
    own = own * from_below(own, distance, parts);

  const bool has_interval = interval < in.intervals && part == parts - 1;
  const Integer i = member * in.intervals + interval;
  if (!has_interval) own = Group::identity();
  if (has_interval && in.propagators) static_cast<Matrix*>(in.propagators)[i] = own.matrix();
  own = own * product_before(own);
  if (has_interval && in.states) static_cast<Group*>(in.prefixes)[i] = own;
  if (threadIdx.x == spin_threads - 1) static_cast<Group*>(in.totals)[blockIdx.x] = own;
}

// A block for each member.
extern "C" __global__ void __launch_bounds__(spin_threads)
    link(const __grid_constant__ SpinArguments in) {
  Group* totals = static_cast<Group*>(in.totals) + blockIdx.x * in.blocks;
  const Integer first = in.blocks * threadIdx.x / spin_threads;
  const Integer past = in.blocks * (threadIdx.x + 1) / spin_threads;
  Group product = Group::identity();
  for (Integer i = first; i < past; ++i) product = totals[i] * product;
  product = product_before(product);
  for (Integer i = first; i < past; ++i) {
    const Group total = totals[i];
    totals[i] = product;
    product = total * product;
  }
  if (threadIdx.x == spin_threads - 1) store_state(in, product, in.final_state, blockIdx.x);
}

// A thread for each state.
extern "C" __global__ void __launch_bounds__(spin_threads)
    spread(const __grid_constant__ SpinArguments in) {
  const Integer i = Integer{blockIdx.x} * spin_threads + threadIdx.x;
  const Integer member = i / (in.intervals + 1);
  const Integer interval = i % (in.intervals + 1) - 1;
  if (member >= in.members) return;
  Group product = Group::identity();
  if (interval >= 0) {
    product = static_cast<const Group*>(in.prefixes)[member * in.intervals + interval] *
              static_cast<const Group*>(
                  in.totals)[member * in.blocks + interval * in.parts / spin_threads];
  }
  store_state(in, product, in.states, i);
  if (interval == in.intervals - 1) store_state(in, product, in.final_state, member);
}

#endif
