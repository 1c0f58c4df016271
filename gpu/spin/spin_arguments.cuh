// The host includes this, and it is compiled at run time too. See reference/spin/model.hpp.

constexpr int spin_threads = 128;

struct SpinArguments {
  long long members;
  long long intervals;
  long long interval_steps;
  long long parts;   // The threads that share an interval: a power of two, up to a warp.
  long long blocks;  // For each member.
  double start_time;
  double step;
  long long waveform_ends[64];
  int cuts;
  bool shares_edges;
  const double* edges;
  const long long* edge_ends;

  const void* start;
  const double* constants;
  const void* pieces;
  void* final_state;
  void* states;
  void* propagators;
  void* prefixes;  // By interval, the product from its block's start to its own end.
  void* totals;    // By block, its product; and then that of all before it.

  // Under noise, where a block is a batch.
  long long realisations;
  unsigned long long seed;
  int draw_steps;
  const void* noises;
  void* final_moments;
  void* moments;
};
