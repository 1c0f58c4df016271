// The host includes this, and it is compiled at run time too. See reference/sde/model.hpp.

struct PathArguments {
  long long count;  // Of all members' paths.
  long long paths;
  long long first_step;
  long long last_step;
  double dt;
  double period;
  unsigned keys[7][2];  // Philox's, for each round.

  const double* constants;
  const double* phases;
  double* state;
  unsigned* generators;  // Each xorshift's state at the last multiple of four steps.
};
